import {
  plural,
  REPRODUCTION_PHASE,
  WORKPLAN_PHASE,
  type EventData,
  type Step,
} from '@replab/contracts';
import { checkpoint, FRESH_PHASE, goRound, moveTo, session, VERIFICATION } from './moves.ts';
import type { Next, Replication } from './state.ts';

type Finished = EventData<'session.finished'>;

/** Where each outcome of each step leads. */
export function afterSession(
  before: Replication,
  { step, phase }: { readonly step: Step; readonly phase: string | null },
  finished: Finished,
): Replication {
  if (finished.outcome === 'invalid' && step !== 'execute') {
    const reason = `The ${step} step left no usable result ${before.bounds.attempts} times in a row. The last time: ${finished.summary}`;
    const allowed = before.bounds.attempts - 1;
    return goRound(before, 'invalid', { allowed, reason }, session(step, phase));
  }
  const state = moveTo(before, before.next, { invalid: 0 });
  switch (step) {
    case 'plan':
      return afterPlan(state, finished);
    case 'workplan':
      return afterWorkplan(state, finished);
    case 'execute':
      return afterExecute(state, phase ?? '', finished);
    case 'review':
      return afterReview(state, phase ?? '', finished);
    case 'escalation':
      return afterEscalation(state, phase ?? '', finished);
    case 'synthesis':
      return moveTo(state, session('peer-review'));
    case 'peer-review':
      return afterPeerReview(state, finished);
  }
}

function afterPlan(state: Replication, { commit }: Finished): Replication {
  if (state.involvement === 'autonomous') {
    return moveTo({ ...state, frozenIn: commit.tree }, session('workplan'));
  }
  const reason = 'The plan and its claims are ready. Approval freezes the claims.';
  return moveTo(state, checkpoint('plan', reason, session('workplan')));
}

function afterWorkplan(state: Replication, { phases = [] }: Finished): Replication {
  const kept = state.completedPhases.filter((id) => !phases.some((phase) => phase.id === id));
  const completedPhases = [...new Set([WORKPLAN_PHASE, ...kept])];
  const planned = { ...state, phases, completedPhases, phaseBaseline: null };
  return moveTo(planned, phaseAt(planned, 0), FRESH_PHASE);
}

function afterExecute(state: Replication, phase: string, finished: Finished): Replication {
  switch (finished.outcome) {
    case 'done':
      return moveTo(state, session('review', phase));
    case 'escalate':
      return escalate(state, phase);
    case 'wait': {
      const allowed = state.bounds.waits;
      const reason = `Phase ${phase} has asked for jobs more than ${plural(allowed, 'time')}.`;
      const jobs: Next = { kind: 'jobs', phase, requests: finished.jobs ?? [] };
      return goRound(state, 'waits', { allowed, reason }, jobs);
    }
    default:
      return strike(state, phase);
  }
}

function afterReview(state: Replication, phase: string, finished: Finished): Replication {
  if (finished.outcome === 'revise') return strike(state, phase);
  if (finished.outcome === 'ask-human') return askHuman(state, finished, session('review', phase));

  const completedPhases = [...new Set([...state.completedPhases, phase])];
  const following =
    phase === REPRODUCTION_PHASE
      ? VERIFICATION
      : phaseAt(state, state.phases.findIndex(({ id }) => id === phase) + 1);
  const reason = `The Advisor approved phase ${phase}.`;
  const next: Next =
    state.involvement === 'every-phase'
      ? { ...checkpoint('phase', reason, following), id: phase }
      : following;
  return moveTo({ ...state, completedPhases }, next, FRESH_PHASE);
}

function afterEscalation(state: Replication, phase: string, finished: Finished): Replication {
  switch (finished.outcome) {
    case 'retry':
      return moveTo(state, session('execute', phase), { strikes: 0 });
    case 'replan': {
      const allowed = state.bounds.replans;
      const reason = `The Advisor wants to replan, and has done so ${plural(allowed, 'time')}: ${finished.summary}`;
      return goRound(state, 'replans', { allowed, reason }, session('workplan'));
    }
    case 'ask-human':
      return askHuman(state, finished, session('escalation', phase));
    default:
      return moveTo(state, {
        kind: 'abandonment',
        reason: `The Advisor gave up: ${finished.summary}`,
      });
  }
}

function afterPeerReview(state: Replication, { outcome, grade }: Finished): Replication {
  const reviewed = { ...state, peerReview: { verdict: outcome, grade: grade ?? null } };
  const completion: Next = { kind: 'completion' };
  if (state.involvement === 'autonomous') return moveTo(reviewed, completion);
  const reason = 'The final report and its peer review are ready.';
  return moveTo(reviewed, checkpoint('final', reason, completion));
}

function phaseAt(state: Replication, index: number): Next {
  const phase = state.phases[index];
  return phase ? session('execute', phase.id) : VERIFICATION;
}

function strike(state: Replication, phase: string): Replication {
  const strikes = state.loops.strikes + 1;
  return strikes < state.bounds.attempts
    ? moveTo(state, session('execute', phase), { strikes })
    : escalate(state, phase);
}

function escalate(state: Replication, phase: string): Replication {
  const allowed = state.bounds.escalations;
  const reason = `Phase ${phase} is still stuck after going to the Advisor ${plural(allowed, 'time')}.`;
  return goRound(state, 'escalations', { allowed, reason }, session('escalation', phase));
}

function askHuman(state: Replication, { summary }: Finished, again: Next): Replication {
  return moveTo(state, checkpoint('help', `The Advisor asks: ${summary}`, again));
}
