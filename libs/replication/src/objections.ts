import {
  Refusal,
  RESERVED_PHASE_IDS,
  STEPS,
  type EventData,
  type Fact,
  type Phase,
} from '@replab/contracts';
import { budgetInTheWay, warningDue } from './budget.ts';
import { objectWhileDormant } from './copies.ts';
import { due, startable, type GateFact } from './due.ts';
import { claimChanges } from './frozen-claims.ts';
import { maySalvage, outageOf } from './interruptions.ts';
import { clusterJobs, isOver, requestOf, unfinishedJobs } from './jobs.ts';
import type { Replication, Work } from './state.ts';

const JOB_NEWS = [
  'job.submitted',
  'job.changed',
  'job.finished',
  'jobs.stalled',
  'jobs.recovered',
] as const;
type JobNews = Fact<(typeof JOB_NEWS)[number]>;

/**
 * Why a fact may not be added to a history, if it may not. Writers ask before they append, and
 * the fold asks again, so an event that got into the log some other way counts for nothing.
 */
export function objectTo(state: Replication, fact: Fact): Refusal | undefined {
  if (state.dormant) return objectWhileDormant(state, fact);
  // What was spent stays spent, and what was said was said, whatever became of the session.
  if (fact.type === 'session.metered' || fact.type === 'transcript.stored') return undefined;
  const { name, end, pause } = state;
  if (fact.type === 'replication.initialized') {
    return new Refusal(
      'name-taken',
      `There is already a replication called ${name}.`,
      'Choose another name with --name.',
    );
  }
  // A cancelled replication's jobs are still to be stopped and charged.
  if (isJobNews(fact)) return objectToJobNews(state, fact);
  if (end) {
    if (fact.type === 'run.requested' && !isOver(state)) return undefined;
    return wrongState(`${name} is ${end.status}.`, 'Start another with `replab init`.');
  }
  switch (fact.type) {
    case 'session.scheduled':
    case 'jobs.scheduled':
    case 'verification.scheduled':
    case 'checkpoint.opened':
    case 'replication.completed':
    case 'replication.abandoned':
      return isDue(state, fact) ? undefined : stale(`${fact.type} is not due.`);
    case 'session.started':
      return objectToStart(state, 'session', fact.data.work);
    case 'verification.started':
      return objectToStart(state, 'verification', fact.data.work);
    case 'job.started':
      return objectToStart(state, 'job', fact.data.work) ?? objectToJob(state, fact.data.job);
    case 'jobs.postponed':
    case 'jobs.accepted':
      return objectToStart(state, 'job', fact.data.work);
    case 'session.interrupted':
      return objectToResult(state, 'session', fact.data.start);
    case 'session.salvaged':
      return maySalvage(state, fact.data.start)
        ? undefined
        : stale(`The work has moved on from the session of event ${fact.data.start}.`);
    case 'session.finished':
      return objectToResult(state, 'session', fact.data.start) ?? objectToOutcome(state, fact.data);
    case 'job.interrupted':
      return objectToResult(state, 'job', fact.data.start);
    case 'verification.interrupted':
    case 'verification.deferred':
    case 'verification.finished':
      return objectToResult(state, 'verification', fact.data.start);
    case 'checkpoint.approved':
      return objectToDecision(state, fact.data) ?? objectToApproval(state, fact.data);
    case 'checkpoint.rejected':
      return objectToDecision(state, fact.data);
    case 'budget.warned':
      return warningDue(state)?.data.budget === fact.data.budget
        ? undefined
        : stale('No warning is due.');
    case 'replication.paused':
      return pause?.by === 'human'
        ? wrongState(`${name} is already paused.`, `Go on with \`replab resume ${name}\`.`)
        : undefined;
    case 'replication.resumed':
      return (pause ?? outageOf(state) ?? state.stall)
        ? undefined
        : wrongState(
            `${name} is not paused.`,
            `See where it stands with \`replab status ${name}\`.`,
          );
    case 'run.requested':
    case 'comment.added':
    case 'budget.changed':
    case 'replication.forked':
    case 'replication.continued':
    case 'replication.cancelled':
      return undefined;
  }
}

/** Compares what a fact does and not how it is worded, which a later release may change. */
function isDue(state: Replication, fact: GateFact): boolean {
  const essence = (gateFact: GateFact | undefined): string => {
    switch (gateFact?.type) {
      case 'session.scheduled':
        return `session ${gateFact.data.role} ${gateFact.data.step} ${gateFact.data.phase ?? ''}`;
      case 'jobs.scheduled':
        return JSON.stringify(gateFact.data.jobs.map(requestOf));
      case 'checkpoint.opened':
        return `checkpoint ${gateFact.data.checkpoint}`;
      case 'replication.completed':
        return `completed ${gateFact.data.result}`;
      default:
        return gateFact?.type ?? '';
    }
  };
  return essence(fact) === essence(due(state));
}

function objectToStart(state: Replication, kind: Work['kind'], number: number) {
  const work = startable(state);
  return work?.kind === kind && work.number === number
    ? undefined
    : stale(`The ${kind} of event ${number} cannot be started.`);
}

function objectToResult({ work }: Replication, kind: Work['kind'], start: number) {
  return work?.kind === kind && work.hold?.start === start
    ? undefined
    : stale(`The ${kind} started by event ${start} is no longer held.`);
}

function objectToJob(state: Replication, id: string) {
  const known = unfinishedJobs(state).some((job) => job.id === id);
  return known ? undefined : stale(`Job ${id} is not waiting.`);
}

function isJobNews(fact: Fact): fact is JobNews {
  return (JOB_NEWS as readonly string[]).includes(fact.type);
}

function objectToJobNews(state: Replication, { type, data }: JobNews) {
  const jobs = clusterJobs(state);
  if (type === 'jobs.recovered') return state.stall ? undefined : stale('Nothing is stalled.');
  if (type === 'jobs.stalled') {
    const isNews = state.stall?.problem !== data.problem || state.stall.remedy !== data.remedy;
    return isNews && unfinishedJobs(state).length > 0 ? undefined : stale('That is no news.');
  }
  const job = jobs.find(({ id }) => id === data.job);
  if (type === 'job.finished' && job?.batch.number !== data.start) {
    return objectToResult(state, 'job', data.start) ?? objectToJob(state, data.job);
  }
  const isInOrder =
    type === 'job.finished' || (type === 'job.changed') === Boolean(job?.submission);
  return job && isInOrder ? undefined : stale(`Job ${data.job} is not waiting for that.`);
}

function objectToOutcome({ work, claims }: Replication, data: Fact<'session.finished'>['data']) {
  if (work?.kind !== 'session' || data.outcome === 'invalid') return undefined;
  const outcomes: readonly string[] = STEPS[work.step].outcomes;
  const whole =
    (work.step !== 'plan' || (data.claims ?? claims).length > 0) &&
    (work.step !== 'workplan' || areDistinct(data.phases ?? [])) &&
    (data.outcome !== 'wait' || Boolean(data.jobs?.length)) &&
    !data.jobs?.some(({ rerun }) => rerun);
  return outcomes.includes(data.outcome) && whole
    ? undefined
    : wrongState(`That is no way to end the ${work.step} step.`, 'Report it as invalid.');
}

/** A phase is found by its id, which also names its checkpoint. */
function areDistinct(phases: readonly Phase[]): boolean {
  const ids = [...RESERVED_PHASE_IDS, ...phases.map(({ id }) => id)];
  return new Set(ids).size === ids.length;
}

/** The refusal for a decision on a checkpoint other than the open one. */
function notOpen({ name, checkpoint }: Replication, id: string): Refusal {
  return checkpoint
    ? wrongState(
        `The checkpoint "${id}" of ${name} is not open; "${checkpoint.id}" is.`,
        `Use --phase ${checkpoint.id}.`,
      )
    : wrongState(
        `The checkpoint "${id}" of ${name} is not open, and nor is any other.`,
        `\`replab run ${name}\` goes on to the next one.`,
      );
}

function objectToDecision(
  state: Replication,
  data: Pick<EventData<'checkpoint.approved'>, 'checkpoint' | 'opened'>,
) {
  const { checkpoint, name } = state;
  if (checkpoint?.id !== data.checkpoint) return notOpen(state, data.checkpoint);
  return checkpoint.opened === data.opened
    ? undefined
    : wrongState(
        `The checkpoint "${checkpoint.id}" was decided and has opened again since.`,
        `Read what it asks now with \`replab status ${name}\`.`,
      );
}

function objectToApproval(state: Replication, { claims }: Fact<'checkpoint.approved'>['data']) {
  const topic = state.checkpoint?.topic;
  const spent = topic === 'budget' ? budgetInTheWay(state) : undefined;
  if (spent !== undefined) {
    return wrongState(
      spent,
      `Raise it first with \`replab budget ${state.name}\`, or reject to get a report on what there is.`,
    );
  }
  if (topic === 'final' && claims && claimChanges(state.claims, claims).length > 0) {
    return wrongState(
      'plan/claims.toml was edited after the claims were measured and reported.',
      'Undo the edit with `git checkout plan/claims.toml`, or reject with a message that asks for the change.',
    );
  }
  return undefined;
}

function wrongState(message: string, remedy: string): Refusal {
  return new Refusal('wrong-state', message, remedy);
}

function stale(message: string): Refusal {
  return new Refusal('stale-claim', message, 'Read the history again.');
}
