// Two ways for a loop to run a command in Docker. Each gives its exit status.
import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { parseSettings } from '@replab/contracts';
import { openSandbox, type RunSpec } from '@replab/sandbox';
import type { Site } from './site.ts';

type Job = Pick<RunSpec, 'command' | 'env' | 'mounts'> & { isSession: boolean };
export type Contain = (job: Job) => Promise<number | null>;

/** As the lab makes them: with its limits and mounts and, in a session, the forwarder to the model. */
export async function sameContainers(site: Site, { host, image }): Promise<Contain> {
  const sandbox = await openSandbox({
    settings: { ...parseSettings().sandbox, runtime: 'docker', image },
    lab: 'loop',
    scratch: mkdtempSync(join(site.folder, 'scratch-')),
    env: { ...site.env, DOCKER_HOST: host },
  });
  const model = { port: 4000, accept: (connection) => connection.destroy() };
  const usual = { key: 'loop', owner: '', workdir: '/workspace', timeoutMs: 60_000 };
  return async ({ isSession, ...job }) =>
    (await sandbox.run({ ...usual, ...job, network: 'none', services: isSession ? [model] : [] }))
      .exitCode;
}

/** The least that Docker can do: the command alone, with no way to a model. */
export function bareContainers({ client, image }): Contain {
  return async ({ command, env, mounts }) => {
    const container = await client.createContainer({
      Image: image,
      Cmd: command,
      Env: Object.entries(env).map((pair) => pair.join('=')),
      WorkingDir: '/workspace',
      NetworkDisabled: true,
      HostConfig: {
        Binds: mounts.map(({ source, target }) => `${source}:${target}`),
        NetworkMode: 'none',
        LogConfig: { Type: 'none' },
      },
    });
    await container.start();
    const { StatusCode } = await container.wait();
    await container.remove();
    return StatusCode;
  };
}
