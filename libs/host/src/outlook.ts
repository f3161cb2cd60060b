import { decodeText, LAYOUT, type Claim, type Measurement, type Tree } from '@replab/contracts';
import { findPassage, type Passage } from '@replab/evidence';
import { clusterJobs, withRunningTime, type Replication } from '@replab/replication';
import { readFile } from '@replab/workspace';
import type { Lab } from './lab.ts';
import { coversCast, SLURM_WATCHER } from './presence.ts';

export interface ClaimInView extends Passage {
  readonly claim: Claim;
  readonly measurement: Measurement | undefined;
}

/** A replication's state, with what the log alone does not say of it. */
export interface Outlook {
  readonly state: Replication;
  readonly claims: readonly ClaimInView[];
  /** Whether another process is there to run its sessions, and to watch any jobs on a cluster. */
  readonly attended: boolean;
}

/** Sets claims beside their measurements, and beside the words of the paper among `files`. */
export async function claimsInView(
  { bus }: Lab,
  state: Replication,
  files: Tree,
  claims = state.claims,
): Promise<ClaimInView[]> {
  const paper = claims.length > 0 && (await readFile(bus.blobs, files, LAYOUT.paperText));
  const text = paper ? decodeText(paper) : '';
  return claims.map((claim) => ({
    claim,
    measurement: state.verification?.measurements.find((found) => found.claim === claim.id),
    ...findPassage(claim, text),
  }));
}

/** With what its running jobs have used up to this moment. */
export function asOfNow(state: Replication): Replication {
  return withRunningTime(state, (time) => (Date.now() - Date.parse(time)) / 1000);
}

export async function isAttended(lab: Lab, state: Replication): Promise<boolean> {
  const offered = await lab.presence.offeredFor(state.name);
  if (clusterJobs(state).length > 0 && !offered.has(SLURM_WATCHER)) return false;
  const able = state.needs ? await lab.presence.offeredFor(state.name, state.needs) : offered;
  return coversCast(state, offered, able);
}
