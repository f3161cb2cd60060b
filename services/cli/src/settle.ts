import { Gate } from '@replab/checkpoint-gate';
import { ProjectFolder, type Synced } from '@replab/git-archivist';
import type { Lab } from '@replab/host';
import { projectState } from '@replab/state-projector';

/**
 * Takes one turn for each service that needs no sandbox, so that a command leaves the log, the state
 * file and the folder in step even when no lab is up. If one is, it does no harm.
 */
export async function settle(
  lab: Lab,
  name: string,
  tell: (notice: string) => void,
): Promise<Synced> {
  await new Gate(lab).attend(name);
  await projectState(lab, name);
  return new ProjectFolder(lab, name, tell).sync();
}
