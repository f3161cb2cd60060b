import type { Lab, Secrets } from '@replab/host';
import type { Replication } from '@replab/replication';
import type { Cluster } from './cluster.ts';

/** All that it takes to do something on the cluster for one replication. */
export interface Errand {
  readonly lab: Lab;
  readonly cluster: Cluster;
  readonly state: Replication;
  readonly secrets: Secrets;
  /** Aborted when the process stops, or the replication is cancelled. */
  readonly signal: AbortSignal;
}
