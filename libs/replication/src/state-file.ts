import { stringify } from 'smol-toml';
import { unfinishedJobs } from './jobs.ts';
import type { Job, Replication } from './state.ts';
import {
  agentName,
  budgetFigures,
  currentPhase,
  currentRole,
  requiredCheckpoints,
  statusOf,
} from './status.ts';

const HEADER = '# Written by replab from its event log. Edits here have no effect.\n\n';

/** The text of `.replication-state.toml`. TOML has no null, so an unknown value has no key. */
export function stateFile(state: Replication): string {
  const pendingJobs = unfinishedJobs(state).map(
    (job) => [`job_${job.label}`, pendingJob(job)] as const,
  );
  const figures = budgetFigures(state);
  const verdicts = state.verification?.measurements ?? [];
  const tables = {
    project: {
      name: state.name,
      status: statusOf(state),
      paper: state.paper.title,
      scope: state.scope,
      tags: state.tags,
      agent: agentName(state),
      involvement: state.involvement,
      created: state.createdAt,
      updated: state.updatedAt,
      event: BigInt(state.number),
      result: state.verification?.result,
    },
    execution: {
      current_phase: currentPhase(state) ?? '',
      current_role: currentRole(state) ?? '',
      phases_planned: state.phases.map(({ id }) => id),
      phases_completed: state.completedPhases,
      round: BigInt(state.round),
      sessions: BigInt(state.sessions.length),
    },
    pending_jobs: Object.fromEntries(pendingJobs),
    cluster: state.stall && {
      problem: state.stall.problem,
      remedy: state.stall.remedy,
      since: state.stall.since,
    },
    budgets: {
      ...figures,
      total_token_budget: BigInt(figures.total_token_budget),
      tokens_used: BigInt(figures.tokens_used),
      cache_read_tokens: BigInt(figures.cache_read_tokens),
    },
    checkpoints: {
      required: requiredCheckpoints(state),
      awaiting_approval: state.checkpoint !== null,
      open: state.checkpoint?.id,
    },
    verdicts: Object.fromEntries(verdicts.map(({ claim, verdict }) => [claim, verdict])),
    peer_review: state.peerReview,
  };
  // A key keeps its TOML type: hours are floats even when whole, and counts are BigInts above.
  return `${HEADER}${stringify(tables, { numbersAsFloat: true }).trimEnd()}\n`;
}

/** `gpu_hours` is as of `changed`. Each of the `gpus` adds to it from then on. */
function pendingJob({ phase, state: status, partition, progress }: Job) {
  const use = progress && {
    reason: progress.reason,
    started: progress.started,
    changed: progress.time,
    gpus: BigInt(progress.gpus),
    gpu_hours: Number(progress.gpu_hours.toFixed(6)),
  };
  return { phase, status, partition, ...use };
}
