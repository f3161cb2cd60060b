import { resolve } from 'node:path';
import { Refusal, type Settings } from '@replab/contracts';
import { openEgress } from './egress/egress.ts';
import { openBubblewrap } from './open-bubblewrap.ts';
import { openDocker } from './open-docker.ts';
import { sweepRunFolders } from './run-folder.ts';
import { runIn, type Surroundings } from './run-in.ts';
import type { Runtime } from './runtime.ts';
import type { Sandbox } from './sandbox.ts';

export interface SandboxOptions {
  readonly settings: Settings['sandbox'];
  /** Identifies this lab's containers among those of others on the same daemon. */
  readonly lab: string;
  /** A private folder on a local disk. Each run keeps its /tmp, home and sockets there. */
  readonly scratch: string;
  /** The folder of unpacked images, for the runtimes that have no store of their own. */
  readonly images?: string;
  /** Where PATH and DOCKER_HOST are read. Nothing of it enters a sandbox. */
  readonly env?: NodeJS.ProcessEnv;
}

/** Chooses a runtime and checks that it works here, or refuses with the remedy. */
export async function openSandbox(options: SandboxOptions): Promise<Sandbox> {
  if (process.platform !== 'linux') {
    throw new Refusal(
      'machine-lacks',
      `Sessions run in Linux sandboxes, and this machine runs ${process.platform}.`,
      'Run the lab in WSL2 or a Lima virtual machine, or set REPLAB_NATS_URL to use a lab elsewhere.',
    );
  }
  const surroundings = {
    scratch: resolve(options.scratch),
    egress: await openEgress(options.settings, options.env ?? process.env),
  };
  const runtime = await chooseRuntime(options, surroundings);
  return {
    runtime: runtime.name,
    image: runtime.image,
    run: (spec) => runIn(runtime, surroundings, spec),
    async sweep(isAlive) {
      await runtime.sweep(isAlive);
      await sweepRunFolders(surroundings.scratch, isAlive);
    },
  };
}

async function chooseRuntime(
  { settings, lab, env = process.env }: SandboxOptions,
  surroundings: Surroundings,
): Promise<Runtime> {
  switch (settings.runtime) {
    case 'docker':
      return openDocker(env, settings.image, lab);
    case 'bubblewrap':
      return openBubblewrap(env, surroundings);
    case 'auto':
      return openDocker(env, settings.image, lab).catch((error: unknown) => {
        if (!(error instanceof Refusal)) throw error;
        return openBubblewrap(env, surroundings);
      });
    case 'podman':
    case 'apptainer':
      throw new Refusal(
        'unsupported',
        `replab cannot run sandboxes in ${settings.runtime}.`,
        'Set runtime to "auto", "docker" or "bubblewrap" under [sandbox] in replab.toml.',
      );
  }
}
