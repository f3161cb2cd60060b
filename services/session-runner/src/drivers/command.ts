import { oneLine, type Agent, type Blobs } from '@replab/contracts';
import { SCRIPT_HEAD_BYTES, scriptCommand } from '@replab/sandbox';
import { checkout, getTree, readFile } from '@replab/workspace';
import { INSIDE, type Driver } from '../driver.ts';

/** Any program as an agent. It was stored in the log at `init`, and is unpacked into `folder`. */
export async function commandDriver(
  blobs: Blobs,
  agent: Extract<Agent, { driver: 'command' }>,
  folder: string,
): Promise<Driver> {
  const tree = await getTree(blobs, agent.tree);
  await checkout(blobs, tree, folder);
  const program = (await readFile(blobs, tree, 'run')) ?? new Uint8Array();
  return {
    talkative: false,
    launch: () => ({
      command: scriptCommand(`${INSIDE.agent}/run`, program.subarray(0, SCRIPT_HEAD_BYTES)),
      env: {},
      mounts: [{ source: folder, target: INSIDE.agent, writable: false }],
    }),
    read: (line) => ({ activity: oneLine(line) }),
  };
}
