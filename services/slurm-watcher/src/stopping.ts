import { isComputeSpent, type ClusterJob, type Replication } from '@replab/replication';

/** Slurm lets a job that breaks one of these limits wait for ever. */
const HOPELESS = /^(PartitionTimeLimit|DependencyNeverSatisfied|\w+PerJob(Limit)?)$/;

export interface Stopping {
  /** "pending" spares the tasks that are running, whose work would be lost. */
  readonly which: 'all' | 'pending';
  readonly why: string;
}

/** Whether the lab should cancel a job that is on the cluster, and why. */
export function stoppingOf(
  state: Replication,
  { progress, submission }: ClusterJob,
): Stopping | undefined {
  if (state.end) return { which: 'all', why: 'The replication was cancelled.' };
  if (progress?.state !== 'PENDING' && !progress?.tasks?.['PENDING']) return undefined;
  if (HOPELESS.test(progress.reason ?? '')) {
    return {
      which: 'pending',
      why: `The lab cancelled it, as it could never start: ${progress.reason ?? ''}.`,
    };
  }
  // Only a requeue, an adopted job or a lowered budget can lead here.
  return submission?.gpus && isComputeSpent(state)
    ? {
        which: 'pending',
        why: 'The lab cancelled what had not started, as the compute budget is spent.',
      }
    : undefined;
}
