import { existsSync } from 'node:fs';
import { errorCode, explain, Refusal } from '@replab/contracts';
import type Docker from 'dockerode';
import { startPodmanService } from './podman-service.ts';

export type EngineName = 'docker' | 'podman';
export const ENGINE_TITLES = { docker: 'Docker', podman: 'Podman' };

export interface Engine {
  readonly name: EngineName;
  readonly client: Docker;
  /** Stops the service, if one was started for this connection. It also ends with this process. */
  close(): Promise<void>;
}

const PING_TIMEOUT_MS = 10_000;
export const OR_ANOTHER = 'or choose another runtime under [sandbox] in replab.toml.';

/** A client of an engine on this machine that has just answered, or a refusal with the remedy. */
export function connectEngine(name: EngineName, env: NodeJS.ProcessEnv): Promise<Engine> {
  return name === 'docker' ? connectDocker(env) : connectPodman(env);
}

async function connectDocker(env: NodeJS.ProcessEnv): Promise<Engine> {
  const socket = namedSocket('DOCKER_HOST', env) ?? '/var/run/docker.sock';
  return reach('docker', socket).catch((error: unknown) => {
    if (errorCode(error) === 'EACCES') {
      throw new Refusal(
        'machine-lacks',
        `This user may not use Docker's socket, ${socket}.`,
        `Run \`sudo usermod -aG docker $USER\` and log in again, ${OR_ANOTHER}`,
      );
    }
    throw new Refusal(
      'machine-lacks',
      `Docker's daemon does not answer at unix://${socket}. ${explain(error)}.`,
      `Install Docker and start it with \`sudo systemctl start docker\`, ${OR_ANOTHER}`,
    );
  });
}

async function connectPodman(env: NodeJS.ProcessEnv): Promise<Engine> {
  const named = namedSocket('CONTAINER_HOST', env);
  if (named !== undefined) {
    return reach('podman', named).catch((error: unknown) => {
      throw new Refusal(
        'machine-lacks',
        `Podman does not answer at unix://${named}. ${explain(error)}.`,
        'Unset CONTAINER_HOST, and replab starts what it needs.',
      );
    });
  }
  const runFolder = process.getuid?.() === 0 ? '/run' : env['XDG_RUNTIME_DIR'];
  const usual = runFolder && (await reach('podman', `${runFolder}/podman/podman.sock`).catch(noop));
  return usual || startPodmanService(env, (socket) => reach('podman', socket));
}

function namedSocket(variable: string, env: NodeJS.ProcessEnv): string | undefined {
  const host = env[variable];
  if (!host) return undefined;
  if (host.startsWith('unix://')) return host.slice('unix://'.length);
  throw new Refusal(
    'unsupported',
    `${variable} is ${host}, but a sandbox mounts this machine's files, so its engine must be here.`,
    `Point ${variable} at a unix:// socket, ${OR_ANOTHER}`,
  );
}

async function reach(name: EngineName, socketPath: string): Promise<Engine> {
  if (!existsSync(socketPath)) throw new Error('There is no such socket');
  // Loading the client takes longer than a whole run in bubblewrap.
  const { default: Docker } = await import('dockerode');
  // The client would otherwise take a host from this process's own DOCKER_HOST.
  const address = { socketPath, host: undefined, protocol: 'http' as const };
  await new Docker({ ...address, timeout: PING_TIMEOUT_MS }).ping();
  return { name, client: new Docker(address), close: () => Promise.resolve() };
}

function noop(): undefined {
  return undefined;
}
