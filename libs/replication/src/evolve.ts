import { Refusal, SIGNED_BY, tokensIn, type ReplicationEvent } from '@replab/contracts';
import { afterApproval, afterRejection } from './after-decision.ts';
import {
  deferVerification,
  dropWork,
  finishJob,
  finishSession,
  finishVerification,
  postponeJobs,
} from './after-work.ts';
import { spend, theLarger } from './budget.ts';
import { afterFork, partWays } from './copies.ts';
import { upcoming } from './due.ts';
import { mergeHosts } from './hosts.ts';
import { interrupt, salvage, stopWaiting } from './interruptions.ts';
import { acceptJobs, changeJob, noteProgress, scheduleJobs, submitJob } from './jobs.ts';
import { objectTo } from './objections.ts';
import { initialState, type Replication } from './state.ts';

/** The state after one more event. An event that may not count is noted and changes nothing else. */
export function evolve(state: Replication | undefined, event: ReplicationEvent): Replication {
  const unsigned = lacksSignature(event);
  if (state === undefined) {
    if (event.type === 'replication.initialized' && !unsigned) return initialState(event);
    throw new Refusal(
      'damaged-log',
      'The history does not begin with an initialization that a human signed.',
      "Restore the lab's data from a backup.",
    );
  }
  const reason = unsigned ?? objectTo(state, event)?.message;
  const { number } = event;
  if (reason !== undefined) {
    return { ...state, number, ignored: [...state.ignored, { number, reason }] };
  }
  const after = apply(withHosts(withCommit(state, event), event), event);
  // Copying a state is most of a fold's work, and nobody else has one that was just made.
  return Object.assign(after === state ? { ...state } : after, { number, updatedAt: event.time });
}

function withCommit(state: Replication, { data, number, time }: ReplicationEvent): Replication {
  if (!('commit' in data) || !data.commit) return state;
  const { commit } = data;
  return { ...state, tree: commit.tree, commits: [...state.commits, { ...commit, number, time }] };
}

function withHosts(state: Replication, { data }: ReplicationEvent): Replication {
  return 'hosts' in data && data.hosts
    ? { ...state, hosts: mergeHosts(state.hosts, data.hosts) }
    : state;
}

function lacksSignature({ type, signedBy }: ReplicationEvent): string | undefined {
  const role = SIGNED_BY[type];
  return role === undefined || role === signedBy
    ? undefined
    : `It is not signed with an enrolled ${role} key.`;
}

function apply(state: Replication, event: ReplicationEvent): Replication {
  const { number, actor } = event;
  const { work, checkpoint } = state;
  switch (event.type) {
    case 'replication.initialized':
    case 'transcript.stored':
      return state;
    case 'run.requested': {
      const pause = state.pause?.by === 'human' ? state.pause : null;
      return { ...stopWaiting(state, number), sessionsLeft: event.data.max_sessions, pause };
    }

    case 'session.scheduled': {
      const { step, phase } = event.data;
      const begins = step === 'execute' && phase !== null && state.phaseBaseline?.phase !== phase;
      return {
        ...state,
        work: { kind: 'session', ...event.data, number, hold: null },
        phaseBaseline: begins ? { phase, tree: state.tree } : state.phaseBaseline,
      };
    }
    case 'jobs.scheduled':
      return scheduleJobs(state, event);
    case 'verification.scheduled':
      return { ...state, work: { kind: 'verification', number, hold: null } };

    case 'session.started':
    case 'verification.started':
      return hold(state, event);
    case 'job.started': {
      const running = { state: 'RUNNING', partition: event.data.partition };
      return hold({ ...changeJob(state, event.data.job, running), stall: null }, event);
    }
    case 'jobs.postponed':
      return postponeJobs(state, event.data);
    case 'jobs.accepted':
      return acceptJobs(state, event);
    case 'job.submitted':
      return submitJob(state, event.data);
    case 'job.changed':
      return noteProgress(state, event);
    case 'jobs.stalled':
      return { ...state, stall: { since: event.time, retried: 0, ...state.stall, ...event.data } };
    case 'jobs.recovered':
      return { ...state, stall: null };
    case 'session.metered': {
      const { start, usage } = event.data;
      const hold = work?.hold?.start === start && work.hold;
      return {
        ...state,
        spent: spend(state.spent, usage),
        work: hold ? { ...work, hold: { ...hold, tokens: hold.tokens + tokensIn(usage) } } : work,
      };
    }

    case 'session.interrupted':
    case 'job.interrupted':
    case 'verification.interrupted':
      return interrupt(state, event);
    case 'session.salvaged':
      return salvage(state, event.data);
    case 'session.finished':
      return finishSession(state, event);
    case 'job.finished':
      return finishJob(state, event);
    case 'verification.deferred':
      return deferVerification(state, event.data);
    case 'verification.finished':
      return finishVerification(state, event);

    case 'checkpoint.opened': {
      const next = upcoming(state);
      if (next.kind !== 'checkpoint') return state;
      return { ...state, checkpoint: { ...next, opened: number } };
    }
    case 'checkpoint.approved':
      return checkpoint ? afterApproval(state, checkpoint, event) : state;
    case 'checkpoint.rejected':
      return checkpoint ? afterRejection(state, checkpoint, event) : state;

    case 'comment.added': {
      const { path, excerpt, outside } = event.data;
      const comment = { number, actor, about: path, text: excerpt, ...(outside && { outside }) };
      return { ...state, comments: [...state.comments, comment] };
    }
    case 'budget.warned':
      return { ...state, warned: { ...state.warned, [event.data.budget]: event.data.limit } };
    case 'budget.changed': {
      const { budgets } = event.data;
      return { ...state, budgets, closing: state.closing && theLarger(state.closing, budgets) };
    }
    case 'replication.paused':
      return {
        ...state,
        pause: { by: 'human', reason: `Paused by ${actor.replace(/^human:/, '')}.` },
      };
    case 'replication.resumed':
      return { ...stopWaiting(state, number), pause: null };
    case 'replication.forked':
      return afterFork(state, event);
    case 'replication.continued':
      return partWays(state, event);

    case 'replication.cancelled':
      return end(state, 'abandoned', event.data.message ?? 'Cancelled.');
    case 'replication.abandoned':
      return end(state, 'abandoned', event.data.reason);
    case 'replication.completed':
      return end(state, 'completed', '');
  }
}

function hold(
  state: Replication,
  event: ReplicationEvent<`${'session' | 'job' | 'verification'}.started`>,
): Replication {
  const taken = { start: event.number, instance: event.data.instance, time: event.time, tokens: 0 };
  return { ...state, work: state.work && { ...state.work, hold: taken } };
}

function end(state: Replication, status: 'completed' | 'abandoned', reason: string): Replication {
  return { ...dropWork(state), checkpoint: null, pause: null, end: { status, reason } };
}
