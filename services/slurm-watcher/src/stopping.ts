import { isComputeSpent, type ClusterJob, type Replication } from '@replab/replication';

/** Slurm lets a job that breaks one of these limits wait for ever. */
const HOPELESS = /^(PartitionTimeLimit|DependencyNeverSatisfied|\w+PerJob(Limit)?)$/;

/** Why the lab would not have a job go on, if it would not. */
export function whyStop(
  state: Replication,
  { progress, submission }: ClusterJob,
): string | undefined {
  if (state.end) return 'The replication was cancelled.';
  const reason = progress?.reason ?? '';
  if (HOPELESS.test(reason)) return `The lab cancelled it, as it could never start: ${reason}.`;
  // Only a requeue, an adopted job or a lowered budget can lead here.
  return submission?.gpus && isComputeSpent(state)
    ? 'The lab cancelled what had not started, as the compute budget is spent.'
    : undefined;
}

/** What to cancel of a job now. Unless the replication is cancelled, no running task loses its work. */
export function toCancel(state: Replication, job: ClusterJob): 'all' | 'pending' | undefined {
  if (state.end) return 'all';
  const isPending = job.state === 'PENDING' || job.progress?.tasks?.['PENDING'];
  return isPending && whyStop(state, job) ? 'pending' : undefined;
}
