import { plural, type EventData, type ReplicationEvent } from '@replab/contracts';
import { dropWork } from './after-work.ts';
import { budgetInTheWay } from './budget.ts';
import { goRound, moveTo } from './moves.ts';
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
  const dropped = { ...dropWork(before), interruption };
  const state = 'commit' in data && data.commit ? keepUnfinished(dropped, data) : dropped;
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
      // If the model answered in between, this is a new outage, and the budget bounds the loop.
      const counted = work?.hold?.tokens ? moveTo(state, next, { outages: 0 }) : state;
      const reason = `The model was out of reach for ${plural(bounds.outages, 'session')} in a row. The last time: ${detail}`;
      const after = goRound(counted, 'outages', { allowed: bounds.outages - 1, reason }, next);
      const { first, longest, asked } = OUTAGE_WAIT_MS;
      const askedMs = 'retry_after_seconds' in data ? (data.retry_after_seconds ?? 0) * 1000 : 0;
      const ownMs = Math.min(first * 2 ** counted.loops.outages, longest);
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

/** Notes that the commit just made holds the files of the session that was interrupted last. */
function keepUnfinished(
  state: Replication,
  { dropped = [] }: Pick<EventData<'session.interrupted'>, 'dropped'>,
): Replication {
  const { interruption, unfinished, commits } = state;
  if (interruption?.work?.kind !== 'session') return state;
  const { role, step, phase, attempt } = interruption.work;
  const since = unfinished?.since ?? (commits.at(-2) ?? commits[0]).tree;
  const turn = { role, step, phase, attempt };
  return { ...state, unfinished: { turn, since, detail: interruption.detail, dropped } };
}

/** A lost session is salvaged once. */
export function salvage(state: Replication, data: EventData<'session.salvaged'>): Replication {
  return { ...keepUnfinished(state, data), interruption: null };
}

/** Whether a lost session's files may still be committed: its turn is next, and has not begun again. */
export function maySalvage(state: Replication, start: number): boolean {
  const { interruption, next, work } = state;
  const lost = interruption?.cause === 'lost' ? interruption.work : null;
  return (
    lost?.kind === 'session' &&
    lost.hold?.start === start &&
    next.kind === 'session' &&
    next.step === lost.step &&
    !work?.hold &&
    !state.end
  );
}

/** The outage that the lab is waiting out, if it is. */
export function outageOf(state: Replication): Interruption | undefined {
  const { interruption, work, checkpoint, end } = state;
  if (interruption?.cause !== 'outage' || !interruption.waitMs) return undefined;
  return (work ?? checkpoint ?? end) ? undefined : interruption;
}

/** A human who says "go on" need not sit out the rest of an outage's wait. */
export function stopWaiting(state: Replication): Replication {
  const { interruption } = state;
  return interruption?.cause === 'outage'
    ? { ...state, interruption: { ...interruption, waitMs: 0 } }
    : state;
}
