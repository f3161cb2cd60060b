import {
  CATALOG_LIMITS,
  clip,
  ReviewVerdict,
  type Digest,
  type ReplicationItem,
} from '@replab/contracts';
import {
  budgetFigures,
  currentPhase,
  jobUse,
  statusOf,
  type Replication,
} from '@replab/replication';
import type { Rows } from '../tables.ts';
import { entryRows, type Entry } from './entry.ts';

/** The digests of the events that ended jobs, by their numbers. */
type JobEnds = ReadonlyMap<number, Digest>;

/** All of a replication's rows but its sessions. */
export function replicationRows(
  state: Replication,
  more: Pick<Entry, 'passages' | 'source'> & {
    isPublic: boolean;
    finished: string | null;
    jobEnds: JobEnds;
  },
): Rows {
  const { name, paper, scope, tags, end, checkpoint } = state;
  const { passages, source, finished } = more;
  const claims = claimRows(state);
  const figures = budgetFigures(state);
  const review = ReviewVerdict.safeParse(state.peerReview?.verdict).data ?? null;
  const grade = state.peerReview?.grade ?? null;
  const shared = {
    ...{ name, paper: paper.title, scope, tags },
    status: statusOf(state),
    checkpoint: checkpoint?.id ?? null,
    phase: currentPhase(state),
    result: state.verification?.result ?? null,
    claims_total: claims.length,
    claims_replicated: claims.filter(({ verdict }) => verdict === 'replicated').length,
    tokens: figures.tokens_used,
    cost_usd: figures.cost_known ? figures.cost_used : null,
    gpu_hours: figures.compute_hours_used,
    ...{ created: state.createdAt, updated: state.updatedAt, finished, public: more.isPublic },
  };
  const item: ReplicationItem = {
    ...shared,
    scope: clip(scope, CATALOG_LIMITS.scopeLength),
    peer_review: review && { verdict: review, grade },
  };
  // Nobody can decide the checkpoint of an import until it is resumed.
  const stage = end ? 'finished' : checkpoint && !state.dormant ? 'waiting' : 'working';
  return {
    replications: [{ ...shared, review, grade }],
    claims,
    jobs: jobRows(state, more.jobEnds),
    ...entryRows({
      ...{ kind: 'replication', item, title: paper.title, tags, passages, source },
      ...{ facets: { result: item.result, review, stage }, listed: item.created, finished },
    }),
  };
}

function claimRows({ name, claims, verification }: Replication) {
  return claims.map(({ id, statement, source, headline, expected }, index) => {
    const found = verification?.measurements.find(({ claim }) => claim === id);
    return {
      ...{ name, place: index + 1, id, statement, source, headline },
      expected: expected?.toString() ?? null,
      measured: found?.measured?.toString() ?? null,
      verdict: found?.verdict ?? null,
      reason: found?.reason ?? null,
    };
  });
}

function jobRows({ name, jobs }: Replication, ends: JobEnds) {
  return jobs.map((job, index) => {
    const { label, phase, script, partition, state, end } = job;
    const { seconds, gpuHours } = jobUse(job);
    return {
      ...{ name, place: index + 1, id: label, phase, script, partition, state },
      ...{ ended: end !== null, exit_code: end?.exit_code ?? null, seconds, gpu_hours: gpuHours },
      digest: (end && ends.get(end.number)) ?? null,
    };
  });
}
