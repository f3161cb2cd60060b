import { STEPS, type Fact } from '@replab/contracts';
import { budgetInTheWay } from './budget.ts';
import { clusterJobs } from './jobs.ts';
import { checkpoint } from './moves.ts';
import type { Next, Replication, Work } from './state.ts';

export type GateFact = Fact<
  | 'session.scheduled'
  | 'jobs.scheduled'
  | 'verification.scheduled'
  | 'checkpoint.opened'
  | 'replication.completed'
  | 'replication.abandoned'
>;

/** What comes next, unless a spent budget comes first. */
export function upcoming(state: Replication): Next {
  const spent = budgetInTheWay(state);
  return spent === undefined ? state.next : checkpoint('budget', spent, state.next);
}

/** The one event that the gate may append now, if any. */
export function due(state: Replication): GateFact | undefined {
  if (state.end || state.pause || state.checkpoint || state.work) return undefined;
  const next = upcoming(state);
  switch (next.kind) {
    case 'session': {
      const { step, phase } = next;
      const earlier = state.sessions.filter(
        (past) => past.step === step && past.phase === phase && past.outcome !== 'wait',
      );
      const data = { role: STEPS[step].role, step, phase, attempt: earlier.length + 1 };
      return { type: 'session.scheduled', data };
    }
    case 'jobs': {
      const jobs = next.requests.map((request, index) => ({
        ...request,
        id: `${state.number + 1}_${index + 1}`,
      }));
      return { type: 'jobs.scheduled', data: { phase: next.phase, jobs } };
    }
    case 'verification':
      return { type: 'verification.scheduled', data: { tree: state.tree } };
    case 'checkpoint':
      return { type: 'checkpoint.opened', data: { checkpoint: next.id, reason: next.reason } };
    case 'completion': {
      const result = state.verification?.result ?? 'inconclusive';
      return { type: 'replication.completed', data: { result } };
    }
    case 'abandonment':
      return { type: 'replication.abandoned', data: { reason: next.reason } };
  }
}

/** The scheduled work that a service may start now, if any. */
export function startable(state: Replication): Work | undefined {
  const { work, pause, sessionsLeft } = state;
  if (!work || work.hold || pause || clusterJobs(state).length > 0) return undefined;
  return work.kind === 'session' && sessionsLeft === 0 ? undefined : work;
}

/** Whether nothing more will happen until a human acts. */
export function isAtRest(state: Replication): boolean {
  if (clusterJobs(state).length > 0) return state.pause !== null;
  return !state.work?.hold && startable(state) === undefined && due(state) === undefined;
}
