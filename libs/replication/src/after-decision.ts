import type { ReplicationEvent } from '@replab/contracts';
import { closingBudgets } from './budget.ts';
import { adoptClaims, isReporting } from './frozen-claims.ts';
import { FRESH_PHASE, moveTo, session, VERIFICATION } from './moves.ts';
import { NO_LOOPS, type Checkpoint, type Replication } from './state.ts';

type Approved = ReplicationEvent<'checkpoint.approved'>;
type Rejected = ReplicationEvent<'checkpoint.rejected'>;

export function afterApproval(state: Replication, open: Checkpoint, event: Approved): Replication {
  const moved = moveTo(close(state, 'approved', event), open.approved);
  const claims = event.data.claims ?? open.proposed;
  const adopted = claims ? adoptClaims(moved, claims, event) : moved;
  return open.topic === 'plan' ? { ...adopted, frozenIn: state.tree } : adopted;
}

export function afterRejection(
  before: Replication,
  open: Checkpoint,
  event: Rejected,
): Replication {
  const state = close(before, 'rejected', event);
  switch (open.topic) {
    case 'plan':
      return moveTo(state, session('plan'));
    case 'phase': {
      const completedPhases = state.completedPhases.filter((id) => id !== open.id);
      return moveTo({ ...state, completedPhases }, session('execute', open.id), FRESH_PHASE);
    }
    case 'final': {
      const reopened = { round: state.round + 1, verification: null, peerReview: null };
      return moveTo({ ...state, ...reopened, closing: null }, session('workplan'), NO_LOOPS);
    }
    case 'claims':
      // The rejection's own commit restores the claims file.
      return moveTo(state, open.approved);
    case 'budget':
      // The rejection's own commit takes back the Assistant's unfinished work.
      return reportOnWhatThereIs(
        state.unfinished?.turn.role === 'ra' ? { ...state, unfinished: null } : state,
      );
    case 'help':
      return moveTo(state, { kind: 'abandonment', reason: event.data.message });
  }
}

function reportOnWhatThereIs(state: Replication): Replication {
  if (state.frozenIn === null || state.closing !== null) {
    const missing = state.frozenIn === null ? 'an approved plan' : 'a reviewed report';
    const reason = `The budget ran out before there was ${missing}.`;
    return moveTo(state, { kind: 'abandonment', reason });
  }
  const next = isReporting(state.next) ? state.next : VERIFICATION;
  return moveTo({ ...state, closing: closingBudgets(state) }, next);
}

function close(state: Replication, verb: string, event: Approved | Rejected): Replication {
  const { number, actor, data } = event;
  const remarks = data.message
    ? [{ number, actor, about: `${verb} ${data.checkpoint}`, text: data.message }]
    : [];
  const lastApproved = event.type === 'checkpoint.approved' ? data.checkpoint : null;
  return { ...state, checkpoint: null, lastApproved, decisions: [...state.decisions, ...remarks] };
}
