import { plural, type EventData, type ReplicationEvent } from '@replab/contracts';
import { dropWork } from './after-work.ts';
import { budgetInTheWay } from './budget.ts';
import { goRound } from './moves.ts';
import type { Interruption, Replication } from './state.ts';

type Interrupted = ReplicationEvent<`${'session' | 'job' | 'verification'}.interrupted`>;

const FAULT_WAIT_MS = { first: 2_000, later: 10_000 };
/** The wait doubles from the first to the longest. The model's API may ask for more than that. */
const OUTAGE_WAIT_MS = { first: 5_000, longest: 15 * 60_000, asked: 6 * 3_600_000 };

/** The work is scheduled afresh, at the same attempt: none of these is the agent's failure. */
export function interrupt(before: Replication, { data, time }: Interrupted): Replication {
  const { cause, detail } = data;
  const { bounds, next, work } = before;
  const interruption = { work, cause, detail, time, waitMs: 0 };
  const stopped = { ...dropWork(before), interruption };
  // A runner that could look at the session's files says how many it kept.
  const state =
    'kept' in data
      ? noteUnfinished(stopped, interruption, data)
      : { ...stopped, unsaved: [...before.unsaved, interruption] };
  const waiting = (after: Replication, waitMs: number) =>
    after.next === next ? { ...after, interruption: { ...interruption, waitMs } } : after;

  // A budget that is not spent opens no checkpoint, so nothing else would bound that loop.
  if (cause === 'budget' && budgetInTheWay(state) !== undefined) return state;
  switch (cause) {
    case 'budget':
    case 'fault': {
      const reason = `The lab failed ${bounds.faults} times in a row. The last time: ${detail}`;
      const after = goRound(state, 'faults', { allowed: bounds.faults - 1, reason }, next);
      const waitMs = after.loops.faults === 1 ? FAULT_WAIT_MS.first : FAULT_WAIT_MS.later;
      return waiting(after, cause === 'fault' ? waitMs : 0);
    }
    case 'outage': {
      const reason = `Outages have cut short ${plural(bounds.outages, 'session')} in a row. The last time: ${detail}`;
      const after = goRound(state, 'outages', { allowed: bounds.outages - 1, reason }, next);
      const { first, longest, asked } = OUTAGE_WAIT_MS;
      const askedMs = 'retry_after_seconds' in data ? (data.retry_after_seconds ?? 0) * 1000 : 0;
      const ownMs = Math.min(first * 2 ** state.loops.outages, longest);
      return waiting(after, Math.max(ownMs, Math.min(askedMs, asked)));
    }
    case 'lost': {
      const reason = `The process doing this work died ${bounds.losses} times in a row.`;
      return goRound(state, 'losses', { allowed: bounds.losses - 1, reason }, next);
    }
    case 'key-refused':
      return { ...state, pause: state.pause ?? { by: 'lab', reason: detail } };
    case 'stopped':
      return state;
  }
}

function noteUnfinished(
  state: Replication,
  interruption: Interruption,
  { commit, dropped = [] }: Pick<EventData<'session.interrupted'>, 'commit' | 'dropped'>,
): Replication {
  if (interruption.work?.kind !== 'session' || (!commit && dropped.length === 0)) return state;
  const { role, step, phase, attempt } = interruption.work;
  const since = state.unfinished?.since ?? state.commits.at(commit ? -2 : -1)?.tree ?? state.tree;
  const turn = { role, step, phase, attempt };
  const unfinished = { turn, since, detail: interruption.detail, dropped };
  return { ...state, unfinished, unsaved: commit ? [] : state.unsaved };
}

export function salvage(state: Replication, data: EventData<'session.salvaged'>): Replication {
  const interruption = unsavedSession(state, data.start);
  return interruption ? noteUnfinished(state, interruption, data) : state;
}

export function unsavedSession({ unsaved }: Replication, start: number): Interruption | undefined {
  return unsaved.find(({ work }) => work?.hold?.start === start);
}

/** Whether an unsaved session's files may still be committed: its turn is next, and is not running. */
export function maySalvage(state: Replication, start: number): boolean {
  const { next, work, end } = state;
  const lost = unsavedSession(state, start)?.work;
  const turn = next.kind === 'checkpoint' ? next.approved : next;
  const isNext = lost?.kind === 'session' && turn.kind === 'session' && turn.step === lost.step;
  return isNext && !work?.hold && !end;
}

/** The outage that the lab is waiting out, if it is. */
export function outageOf(state: Replication): Interruption | undefined {
  const { interruption, work, checkpoint, end } = state;
  if (interruption?.cause !== 'outage' || !interruption.waitMs) return undefined;
  return (work ?? checkpoint ?? end) ? undefined : interruption;
}

/** A human who says "go on" need not sit out the rest of the wait for a model or a cluster. */
export function stopWaiting(before: Replication, number: number): Replication {
  const { interruption, stall } = before;
  const state = { ...before, stall: stall && { ...stall, retried: number } };
  return interruption?.cause === 'outage'
    ? { ...state, interruption: { ...interruption, waitMs: 0 } }
    : state;
}
