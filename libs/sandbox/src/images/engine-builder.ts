import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { digestOfFile } from '@replab/workspace';
import type Docker from 'dockerode';
import type { Engine } from '../runtimes/connect-engine.ts';
import { statusOf } from '../runtimes/container.ts';
import { workingContainers } from '../runtimes/podman.ts';
import { pack, unpack } from './archives.ts';
import type { Build, Builder } from './builder.ts';
import { follow } from './engine-progress.ts';
import { stepIn } from './recipe.ts';

const TIDYING_MS = 15_000;

/** Builds the recipe's Dockerfile with Docker or Podman. */
export function engineBuilder(engine: Engine): Builder {
  const { name, client } = engine;
  return {
    name,
    close: () => engine.close(),
    async build(build) {
      const base = await baseImage(client, build);
      const tidied = name === 'podman' ? await watchWorkingContainers(client) : undefined;
      await buildDockerfile(client, build, base).catch(async (error: unknown) => {
        await tidied?.();
        throw error;
      });
      const { Id, Size } = await client.getImage(build.tag).inspect();
      if (build.unpack) await exportImage(client, Id, build);
      return { digest: Id, bytes: Size };
    },
  };
}

/**
 * Gives a wait for the containers of a build that starts now to be gone. Podman removes them only after the build's
 * request has ended, and a service that is stopped before then leaves them mounted for good.
 */
async function watchWorkingContainers(client: Docker): Promise<() => Promise<void>> {
  const earlier = new Set(await workingContainers(client).catch(() => []));
  const someAreLeft = () =>
    workingContainers(client).then(
      (ids) => ids.some((id) => !earlier.has(id)),
      // Podman fails to list them if one goes meanwhile.
      (error: unknown) => statusOf(error) !== undefined,
    );
  return async () => {
    const deadline = Date.now() + TIDYING_MS;
    while (Date.now() < deadline && (await someAreLeft())) await pause(100);
  };
}

/** Files become an image named for their digest, so that the engine's cache serves the next build. */
async function baseImage(client: Docker, build: Build): Promise<string> {
  const { base, signal } = build;
  if (base.kind === 'image') return base.place;
  const archive = base.kind === 'tarball' ? base.place : join(build.work, 'base.tar');
  if (base.kind === 'folder') await pack(base.place, archive, build);
  const digest = await digestOfFile(archive, signal);
  const repo = `localhost/replab-base:${digest.slice(-16)}`;
  const known = await client
    .getImage(repo)
    .inspect()
    .catch(() => undefined);
  if (!known) {
    const messages = await client.importImage(archive, { repo, abortSignal: signal });
    await follow(messages, build.log.line);
  }
  return repo;
}

async function buildDockerfile(client: Docker, build: Build, base: string): Promise<void> {
  const { recipe, log } = build;
  const messages = await client.buildImage(
    { context: recipe.folder, src: await readdir(recipe.folder) },
    {
      t: build.tag,
      buildargs: { ...build.variables, BASE: base },
      forcerm: true,
      abortSignal: build.signal,
      ...(build.hostNetwork && { networkmode: 'host' }),
    },
  );
  await follow(messages, (line) => {
    const step = recipe.steps.find(({ name }) => name === stepIn(line));
    if (step) log.step(step.title);
    else if (/\bstep \S+ ?: COPY --from=/i.test(line)) log.step('Packing');
    else log.line(line);
  });
}

async function exportImage(client: Docker, image: string, build: Build): Promise<void> {
  build.log.step('Unpacking');
  // It is never started, but an engine wants a command.
  const container = await client.createContainer({
    Image: image,
    Cmd: ['true'],
    HostConfig: { NetworkMode: 'none' },
  });
  try {
    await unpack(await container.export(), build.root, build);
  } finally {
    await container.remove({ force: true });
  }
}
