import { resolve } from 'node:path';
import { Refusal, type Settings } from '@replab/contracts';
import { openEgress } from './egress/egress.ts';
import { findImageFolder } from './images/image-folder.ts';
import { chooseGpus } from './limits/gpus.ts';
import { describeLimits, resolveLimits } from './limits/limits.ts';
import { sweepRunFolders } from './run-folder.ts';
import { runIn } from './run-in.ts';
import type { Runtime } from './runtime.ts';
import { findApptainerImage, isImagePath } from './runtimes/apptainer-image.ts';
import { openApptainer } from './runtimes/apptainer.ts';
import { openBubblewrap } from './runtimes/bubblewrap.ts';
import { findApptainer } from './runtimes/find-apptainer.ts';
import { openEngine } from './runtimes/open-engine.ts';
import type { Site } from './runtimes/trial.ts';
import type { RuntimeName, Sandbox } from './sandbox.ts';

export interface SandboxOptions {
  readonly settings: Settings['sandbox'];
  /** Identifies this lab's containers among those of others on the same engine. */
  readonly lab: string;
  /** A private folder on a local disk. Each run keeps its /tmp, home and sockets there. */
  readonly scratch: string;
  /** The folder of unpacked images, for the runtimes that have no store of their own. */
  readonly images?: string;
  /** Where PATH, DOCKER_HOST and the like are read. Nothing of it enters a sandbox. */
  readonly env?: NodeJS.ProcessEnv;
}

export type RuntimeFinding = { readonly runtime: RuntimeName } & (
  | ({ readonly usable: true } & Pick<Sandbox, 'image' | 'limits'>)
  | { readonly usable: false; readonly message: string; readonly remedy: string }
);

/** Chooses a runtime and checks that it works here, or refuses with the remedy. */
export async function openSandbox(options: SandboxOptions): Promise<Sandbox> {
  if (process.platform !== 'linux') {
    throw new Refusal(
      'machine-lacks',
      `Sessions run in Linux sandboxes, and this machine runs ${process.platform}.`,
      'Run the lab in WSL2 or a Lima virtual machine, or set REPLAB_NATS_URL to use a lab elsewhere.',
    );
  }
  const { settings, lab, env = process.env } = options;
  const site = {
    lab,
    env,
    scratch: resolve(options.scratch),
    egress: await openEgress(settings, env),
    limits: resolveLimits(settings),
    gpus: await chooseGpus(settings.gpus, env),
  };
  const runtime = await chooseRuntime(site, options);
  return {
    runtime: runtime.name,
    image: runtime.image,
    gpus: site.gpus.length,
    limits: describeLimits(site.limits, site.gpus, runtime.enforcement),
    run: (spec) => runIn(runtime, site, spec),
    async sweep(isAlive) {
      await runtime.sweep?.(isAlive);
      await sweepRunFolders(site.scratch, isAlive);
    },
  };
}

/** Tries every runtime with these settings, whichever they name. */
export function surveyRuntimes(options: SandboxOptions): Promise<RuntimeFinding[]> {
  const survey = async (runtime: RuntimeName): Promise<RuntimeFinding> => {
    try {
      const settings = { ...options.settings, runtime };
      const { image, limits } = await openSandbox({ ...options, settings });
      return { runtime, usable: true, image, limits };
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return { runtime, usable: false, message: error.message, remedy: error.remedy };
    }
  };
  return Promise.all((['docker', 'podman', 'apptainer', 'bubblewrap'] as const).map(survey));
}

async function chooseRuntime(site: Site, { settings, images }: SandboxOptions): Promise<Runtime> {
  const isPath = isImagePath(settings.image);
  const unpacked =
    images && !isPath ? await findImageFolder(resolve(images), settings.image) : undefined;
  const open = {
    docker: () => openEngine(site, 'docker', settings.image),
    podman: () => openEngine(site, 'podman', settings.image),
    bubblewrap: () => openBubblewrap(site, unpacked),
    apptainer: async () => {
      const program = await findApptainer(site.env);
      return openApptainer(
        site,
        program,
        await findApptainerImage(settings.image, unpacked, site.env),
      );
    },
  };
  if (settings.runtime !== 'auto') return open[settings.runtime]();
  // Only Apptainer can run such an image, and whoever named one does not want to do without it.
  if (isPath) return open.apptainer();

  const withImage = [
    open.docker,
    open.podman,
    ...(unpacked ? [open.bubblewrap, open.apptainer] : []),
  ];
  for (const attempt of withImage) {
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
    }
  }
  return openBubblewrap(site);
}
