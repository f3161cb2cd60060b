import { plural, REPRODUCTION_PHASE, type ReplicationEvent } from '@replab/contracts';
import { afterSession } from './after-session.ts';
import { budgetInTheWay } from './budget.ts';
import { afterClaimsLeft } from './frozen-claims.ts';
import { checkpoint, FRESH_PHASE, moveTo, session } from './moves.ts';
import type { Replication, Session } from './state.ts';

export function finishSession(
  state: Replication,
  event: ReplicationEvent<'session.finished'>,
): Replication {
  const { work, sessionsLeft } = state;
  if (work?.kind !== 'session' || !work.hold) return state;
  const { role, step, phase, attempt, hold } = work;
  const { outcome, summary, transcript, dropped, unrendered, flaws, commit } = event.data;
  const finished: Session = {
    ...{ role, step, phase, attempt, outcome, summary, transcript, dropped, unrendered, flaws },
    start: hold.start,
    startedAt: hold.time,
    endedAt: event.time,
    tokens: hold.tokens,
    tree: commit.tree,
  };
  const recorded = {
    ...progressed(state),
    sessions: [...state.sessions, finished],
    sessionsLeft: sessionsLeft === null ? null : Math.max(sessionsLeft - 1, 0),
  };
  return afterClaimsLeft(afterSession(recorded, work, event.data), step, event);
}

export function finishJob(
  state: Replication,
  event: ReplicationEvent<'job.finished'>,
): Replication {
  const { work, next, spent } = state;
  if (!work || next.kind !== 'jobs') return state;
  const { data, number } = event;
  const recorded = {
    ...progressed(state),
    jobs: state.jobs.map((job) =>
      job.id === data.job ? { ...job, state: data.state, end: { ...data, number } } : job,
    ),
    spent: { ...spent, computeHours: spent.computeHours + data.gpu_hours },
  };
  const requests = recorded.jobs
    .filter((job) => job.end === null)
    .map(({ script, outputs }) => ({ script, outputs }));
  if (requests.length === 0) return moveTo(recorded, session('execute', next.phase));
  const rest = { ...recorded, work: { ...work, hold: null }, next: { ...next, requests } };
  return budgetInTheWay(rest) === undefined ? rest : dropWork(rest);
}

/** A script that does not run goes back to the Assistant. A value that disagrees never does. */
export function finishVerification(
  before: Replication,
  { number, data }: ReplicationEvent<'verification.finished'>,
): Replication {
  const { result, measurements, unrendered } = data;
  const state = {
    ...progressed(before),
    verification: { number, result, measurements, unrendered, logTail: data.log_tail },
    phaseBaseline: null,
  };
  const notRun = measurements.filter(({ verdict }) => verdict === 'not-run');
  if (notRun.length === 0 || state.closing) return moveTo(state, session('synthesis'));

  const { repairs } = state.loops;
  if (repairs < state.bounds.repairs) {
    const completedPhases = state.completedPhases.filter((id) => id !== REPRODUCTION_PHASE);
    const repair = session('execute', REPRODUCTION_PHASE);
    return moveTo({ ...state, completedPhases }, repair, { ...FRESH_PHASE, repairs: repairs + 1 });
  }
  const reason = `After ${plural(repairs, 'repair')}, the lab still cannot measure ${plural(notRun.length, 'claim')}. ${notRun[0]?.reason ?? ''} Approve to report on what there is.`;
  return moveTo(state, checkpoint('help', reason, session('synthesis')));
}

export function dropWork(state: Replication): Replication {
  return { ...state, work: null, jobs: state.jobs.filter((job) => job.end !== null) };
}

function progressed(state: Replication): Replication {
  const loops = { ...state.loops, faults: 0, losses: 0, outages: 0 };
  return { ...state, work: null, interruption: null, unfinished: null, unsaved: [], loops };
}
