import { Gate } from '@replab/checkpoint-gate';
import { explain } from '@replab/contracts';
import { ProjectFolder } from '@replab/git-archivist';
import { removeEndedCaches, type Lab } from '@replab/host';
import type { Replication } from '@replab/replication';
import { projectState } from '@replab/state-projector';

/**
 * Takes one turn for each service that needs no sandbox, so that a command leaves the log, the state
 * file and the folder in step even when no lab is up. If one is, it does no harm.
 */
export async function settle(
  lab: Lab,
  name: string,
  tell: (notice: string) => void,
): Promise<Replication> {
  await new Gate(lab).attend(name);
  await projectState(lab, name);
  await removeEndedCaches(lab, name);
  try {
    return (await new ProjectFolder(lab, name, tell).sync()).state;
  } catch (error) {
    // The folder is only a copy: what a command has put in the log stands, and the work can go on.
    tell(`The project's folder is out of date. ${explain(error)}`);
    return lab.store.load(name);
  }
}
