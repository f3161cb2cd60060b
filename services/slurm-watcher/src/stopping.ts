import { isComputeSpent, type ClusterJob, type Replication } from '@replab/replication';

/** Slurm lets a job that breaks one of these limits wait for ever. */
const HOPELESS = /^(PartitionTimeLimit|DependencyNeverSatisfied|\w+PerJob(Limit)?)$/;
/** These also show while a partition's nodes are down, so they must last. */
const HOPELESS_IN_TIME = /^Partition(NodeLimit|Config)$/;
const PATIENCE_MS = 12 * 3_600_000;

/** Why the lab would not have a job go on, if it would not. */
export function whyStop(
  state: Replication,
  { progress, submission }: ClusterJob,
): string | undefined {
  if (state.end) return 'The replication was cancelled.';
  const { reason = '', time = '', partition } = progress ?? {};
  const hasLasted = HOPELESS_IN_TIME.test(reason) && Date.now() - Date.parse(time) > PATIENCE_MS;
  // Of a job with several partitions, Slurm gives the reason of one.
  if ((HOPELESS.test(reason) || hasLasted) && !partition?.includes(',')) {
    return `The lab cancelled it, as it could never start: ${reason}.`;
  }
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
