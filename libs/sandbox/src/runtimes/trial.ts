import { errorCode, explain, Refusal } from '@replab/contracts';
import type { Limits } from '../limits/limits.ts';
import { OutputBuffer } from '../output-buffer.ts';
import { runIn, type Surroundings } from '../run-in.ts';
import type { Runtime } from '../runtime.ts';

/** Rootless Podman may copy a whole image the first time that it runs it. */
const TRIAL_TIMEOUT_MS = 15 * 60_000;
export const BUILD_IMAGE =
  'Build it with `replab image build`, or choose another runtime under [sandbox] in replab.toml.';

/** What a runtime is opened with. */
export interface Site extends Surroundings {
  readonly lab: string;
  readonly env: NodeJS.ProcessEnv;
  readonly limits: Limits;
}

/** Runs a command to be sure that this machine lets the runtime work, or refuses with `remedy`. */
export async function tryOut(runtime: Runtime, site: Site, title: string, remedy: string) {
  await trial(runtime, site, false).catch(
    refuse(`${title} does not work on this machine.`, remedy),
  );
  if (site.gpus.length === 0) return;
  await trial(runtime, site, true).catch(
    refuse(`${title} cannot give a sandbox its GPUs.`, GPU_REMEDIES[runtime.name]),
  );
}

const OR_NO_GPUS = 'or remove `gpus` under [sandbox] in replab.toml.';
const GPU_REMEDIES = {
  docker: `Install the NVIDIA Container Toolkit and restart Docker, ${OR_NO_GPUS}`,
  podman: `Install the NVIDIA Container Toolkit and run \`sudo nvidia-ctk cdi generate --output=/etc/cdi/nvidia.yaml\`, ${OR_NO_GPUS}`,
  apptainer: `Make \`apptainer exec --nv\` work, ${OR_NO_GPUS}`,
  bubblewrap: `Install NVIDIA's driver again, ${OR_NO_GPUS}`,
};

async function trial(runtime: Runtime, site: Site, gpus: boolean): Promise<void> {
  const said = new OutputBuffer(4096);
  const { ended, exitCode } = await runIn(runtime, site, {
    key: 'trial',
    // No owner, so that no sweep takes this process's run for a dead one's.
    owner: '',
    command: ['/bin/sh', '-c', ':'],
    workdir: '/',
    env: {},
    mounts: [],
    network: 'none',
    gpus,
    timeoutMs: TRIAL_TIMEOUT_MS,
    onOutput: (chunk) => said.append(chunk),
  });
  if (exitCode === 0) return;
  throw new Error(`A trial command ended with ${exitCode ?? ended}. ${said.text()}`.trim());
}

function refuse(message: string, remedy: string) {
  return (error: unknown): never => {
    // A system error is about the lab's own folder, such as a full disk.
    if (errorCode(error) !== undefined) throw error;
    throw new Refusal('machine-lacks', `${message} ${explain(error)}`, remedy, { cause: error });
  };
}
