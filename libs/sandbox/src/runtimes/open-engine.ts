import { explain, Refusal } from '@replab/contracts';
import type Docker from 'dockerode';
import { BY_RLIMIT, heldBy, only, rlimitCountsSandbox, type Resource } from '../limits/limits.ts';
import { parseVariables, type Launch, type Runtime } from '../runtime.ts';
import { connectEngine, ENGINE_TITLES, OR_ANOTHER, type EngineName } from './connect-engine.ts';
import { contain, statusOf, sweepContainers, type Setup } from './container.ts';
import { DOCKER } from './docker.ts';
import { PODMAN } from './podman.ts';
import { BUILD_IMAGE, tryOut, type Site } from './trial.ts';

/** Where Docker and Podman must be asked in different words. */
export interface Dialect {
  survey(client: Docker): Promise<Pick<Setup, 'user' | 'rootless'> & { canLimit: Resource[] }>;
  create(client: Docker, setup: Setup, launch: Launch): Promise<Docker.Container>;
}

const DIALECTS = { docker: DOCKER, podman: PODMAN };
const LIMIT_REMEDIES = {
  rootless:
    'A rootless engine needs cgroup v2, and systemd must delegate the controller to this user; see docs/sandboxes.md.',
  rootful: 'Turn on that cgroup controller in the kernel; see docs/sandboxes.md.',
};

/** Sandboxes in containers of an image that the engine has. It never pulls one. */
export async function openEngine(
  site: Site,
  name: EngineName,
  imageName: string,
): Promise<Runtime> {
  const title = ENGINE_TITLES[name];
  const check = `Make \`${name} run --rm ${imageName} true\` work for this user, ${OR_ANOTHER}`;
  const { image, canLimit, ...engine } = await connected(site, name, async (client) => ({
    image: await client
      .getImage(imageName)
      .inspect()
      .catch((error: unknown) => {
        if (statusOf(error) === undefined) throw error;
        throw new Refusal(
          'machine-lacks',
          `${title} has no image called ${imageName}.`,
          BUILD_IMAGE,
        );
      }),
    ...(await DIALECTS[name].survey(client)),
  })).catch((error: unknown) => {
    if (error instanceof Refusal) throw error;
    throw new Refusal('machine-lacks', `${title} does not answer. ${explain(error)}`, check);
  });
  const env = parseVariables((image.Config as { Env?: string[] | null } | null)?.Env ?? []);

  const open = async (enforced: readonly Resource[]) => {
    const limits = only(site.limits, enforced);
    // A rootless Docker's containers share one user namespace, and so one count.
    const byRlimit =
      !limits.processes && name === 'podman' && engine.rootless && rlimitCountsSandbox();
    const rlimit = byRlimit ? site.limits.processes : null;
    const setup = { ...engine, lab: site.lab, image: image.Id, limits, rlimit };
    const runtime = { ...engineRuntime(site, name, setup), env };
    await tryOut(runtime, site, title, check);
    return runtime;
  };
  // An engine may offer limits that it then cannot set, as a rootless one does outside systemd.
  return canLimit.length === 0 ? open([]) : open(canLimit).catch(() => open([]));
}

function engineRuntime(site: Site, name: EngineName, setup: Setup): Omit<Runtime, 'env'> {
  const title = ENGINE_TITLES[name];
  return {
    name,
    image: setup.image,
    user: setup.user,
    sharesHostNetwork: false,
    enforcement: {
      how: {
        ...heldBy(title, setup.limits),
        ...(setup.rlimit && { processes: BY_RLIMIT }),
        gpus: title,
      },
      remedy: LIMIT_REMEDIES[setup.rootless ? 'rootless' : 'rootful'],
    },
    async execute(launch) {
      const { exitCode, killedForMemory } = await connected(site, name, (client) =>
        contain(DIALECTS[name].create(client, setup, launch), launch.kill),
      );
      return { exitCode, outOfMemory: killedForMemory ? setup.limits.memory : null };
    },
    sweep: (isAlive) =>
      connected(site, name, (client) => sweepContainers(client, setup.lab, isAlive)),
  };
}

/** Each task connects anew, so a private Podman service runs only while there is work for it. */
async function connected<Result>(
  { env }: Site,
  name: EngineName,
  task: (client: Docker) => Promise<Result>,
): Promise<Result> {
  const engine = await connectEngine(name, env);
  return task(engine.client).finally(() => engine.close());
}
