import { explain, type Blobs, type Fact, type InterruptionCause } from '@replab/contracts';
import type { Replication, Work } from '@replab/replication';
import type { Decide } from '@replab/replication-store';
import type { Secrets } from './secrets/secrets.ts';

/** Work that this process has claimed. */
export interface Assignment {
  /** The replication just after the claim. */
  readonly state: Replication;
  /** The number of the claiming event. */
  readonly start: number;
  /** Unique to this claim. It labels whatever the work leaves outside the log. */
  readonly key: string;
  /** An empty private folder, removed afterwards. */
  readonly folder: string;
  /** Aborted when the process stops, or the work is cancelled or given to another. */
  readonly signal: AbortSignal;
  readonly secrets: Secrets;
  /** Where the work stores files. It refuses one that holds a secret. */
  readonly blobs: Blobs;
  /** Has something done if and when the result is recorded, before the folder goes. The last given is first. */
  readonly defer: (cleanUp: () => Promise<void>) => void;
}

/** One way to do one piece of scheduled work. */
export interface Task {
  /** The event that claims it. */
  readonly claim: Fact<`${Work['kind']}.started`>;
  /** Does it, and gives the decision that records the result. Any error interrupts the work. */
  perform(assignment: Assignment): Promise<Decide>;
}

/** Thrown by work that could not be finished, through no fault of an agent's. */
export class Interruption extends Error {
  constructor(
    override readonly cause: InterruptionCause,
    detail: string,
  ) {
    super(detail);
  }
}

/** The secrets for a sandbox. With one missing, the replication pauses, as it does for a bad key. */
export function grantedSecrets({ secrets }: Assignment): Record<string, string> {
  try {
    return secrets.grant();
  } catch (error) {
    throw new Interruption('key-refused', explain(error));
  }
}
