import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { decodeText, LAYOUT, type Claim, type Measurement, type Tree } from '@replab/contracts';
import { findPassage, type Passage } from '@replab/evidence';
import type { Lab } from '@replab/host';
import type { Replication } from '@replab/replication';
import { driverOffer } from '@replab/session-runner';
import { getTree, readFile } from '@replab/workspace';

export interface ClaimInView extends Passage {
  readonly claim: Claim;
  readonly measurement: Measurement | undefined;
}

/** A replication's state, with what else it takes to tell a human about it. */
export interface Situation {
  readonly state: Replication;
  readonly path: string;
  /** The folder with files of a human's that were in the lab's way, if there are any. */
  readonly setAside: string | null;
  readonly files: Tree;
  readonly claims: readonly ClaimInView[];
  /** Whether another process is there to run its sessions. */
  readonly attended: boolean;
}

export async function situationOf(lab: Lab, state: Replication): Promise<Situation> {
  const { blobs } = lab.bus;
  const files = await getTree(blobs, state.tree);
  const paper = state.claims.length > 0 && (await readFile(blobs, files, LAYOUT.paperText));
  const text = paper ? decodeText(paper) : '';
  const offered = await lab.presence.offeredFor(state.name);
  const path = lab.home.project(state.name);
  const setAside = join(path, LAYOUT.setAside);
  return {
    state,
    path,
    setAside: existsSync(setAside) ? setAside : null,
    files,
    claims: state.claims.map((claim) => ({
      claim,
      measurement: state.verification?.measurements.find((found) => found.claim === claim.id),
      ...findPassage(claim, text),
    })),
    attended: offered.has(driverOffer(state.agent.driver)),
  };
}
