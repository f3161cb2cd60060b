import type { Bounds, Step } from '@replab/contracts';
import type { Checkpoint, Loops, Next, Replication, Topic } from './state.ts';

/** The bounds that `init` records for a new replication. */
export const DEFAULT_BOUNDS: Bounds = {
  attempts: 4,
  escalations: 3,
  replans: 3,
  waits: 50,
  repairs: 2,
  faults: 3,
  losses: 25,
  outages: 100,
  closing_allowance: 0.2,
};

export const VERIFICATION: Next = { kind: 'verification' };

export function session(step: Step, phase: string | null = null): Next {
  return { kind: 'session', step, phase };
}

export function checkpoint(topic: Topic, reason: string, approved: Next): Checkpoint {
  return { kind: 'checkpoint', id: topic, topic, reason, approved };
}

export function moveTo(state: Replication, next: Next, loops: Partial<Loops> = {}): Replication {
  return { ...state, next, loops: { ...state.loops, ...loops } };
}

/**
 * Counts one more turn of a loop and moves to `next`. Past the bound a human has to approve
 * first, and the count starts again.
 */
export function goRound(
  state: Replication,
  loop: keyof Loops,
  turns: { readonly allowed: number; readonly reason: string },
  next: Next,
): Replication {
  const count = state.loops[loop] + 1;
  return count <= turns.allowed
    ? moveTo(state, next, { [loop]: count })
    : moveTo(state, checkpoint('help', turns.reason, next), { [loop]: 0 });
}

/** The loops that belong to one phase, as they stand when it begins. */
export const FRESH_PHASE: Partial<Loops> = { strikes: 0, waits: 0, escalations: 0 };
