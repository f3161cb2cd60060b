// Two ways for a loop to run a command in Docker. Each gives its exit status.
import { EventEmitter, once } from 'node:events';
import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { parseSettings } from '@replab/contracts';
import { openSandbox, type RunSpec } from '@replab/sandbox';
import { run } from './measure.ts';
import type { Site } from './site.ts';

type Job = Pick<RunSpec, 'command' | 'env' | 'mounts'> & { isSession: boolean };
export type Contain = (job: Job) => Promise<number>;

/** With the lab's limits and mounts and, in a session, its forwarder to the model. None of its code runs outside. */
export async function sameContainers(site: Site, docker): Promise<Contain> {
  const { Config, HostConfig, launcher } = await sampleOfLabs(site, docker);
  return ({ command, env, mounts, isSession }) =>
    runContainer(docker.client, {
      ...Config,
      Cmd: [...(isSession ? launcher : []), ...command],
      Env: [...Config.Env, ...variablesOf(env)],
      HostConfig: { ...HostConfig, Binds: bindsOf(mounts) },
    });
}

/** Docker's account of a container that the lab has made, with copies of the files that the lab made for it. */
async function sampleOfLabs(site: Site, { host, image, client }) {
  const scratch = mkdtempSync(join(site.folder, 'scratch-'));
  const sandbox = await openSandbox({
    settings: { ...parseSettings().sandbox, runtime: 'docker', image },
    ...{ lab: 'sample', scratch, env: { ...site.env, DOCKER_HOST: host } },
  });
  const [output, stopper] = [new EventEmitter(), new AbortController()];
  const command = ['sh', '-c', 'echo; sleep 60'] as const;
  const ended = sandbox.run({
    ...{ key: 'sample', owner: '', command, workdir: '/tmp', env: {}, mounts: [] },
    ...{ network: 'none', services: [{ port: 4000, accept: (socket) => socket.destroy() }] },
    ...{ timeoutMs: 60_000, signal: stopper.signal, onOutput: () => output.emit('data') },
  });
  await Promise.race([once(output, 'data'), ended]);
  const [{ Id }] = await client.listContainers({ filters: { label: ['replab.key=sample'] } });
  const { Config, HostConfig } = await client.getContainer(Id).inspect();
  await run('cp', ['--archive', scratch, `${scratch}.copy`]);
  stopper.abort();
  await ended;

  for (const mount of HostConfig.Mounts) {
    // Nobody would read the lab's pipes.
    const isPipe = /\/std(out|err)$/.test(mount.Target);
    mount.Source = isPipe ? '/dev/null' : mount.Source.replace(scratch, `${scratch}.copy`);
  }
  const launcher = Config.Cmd.slice(0, -command.length);
  return { Config: { ...Config, WorkingDir: '/workspace' }, HostConfig, launcher };
}

/** The least that Docker can do: the command alone, with no way to a model. */
export function bareContainers({ client, image }): Contain {
  return ({ command, env, mounts }) =>
    runContainer(client, {
      ...{ Image: image, Cmd: command, Env: variablesOf(env), WorkingDir: '/workspace' },
      NetworkDisabled: true,
      HostConfig: { Binds: bindsOf(mounts), NetworkMode: 'none', LogConfig: { Type: 'none' } },
    });
}

async function runContainer(client, description): Promise<number> {
  const container = await client.createContainer(description);
  await container.start();
  const { StatusCode } = await container.wait();
  await container.remove();
  return StatusCode;
}

const variablesOf = (env: Job['env']) => Object.entries(env).map((pair) => pair.join('='));
const bindsOf = (mounts: Job['mounts']) =>
  mounts.map(({ source, target }) => `${source}:${target}`);
