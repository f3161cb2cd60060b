import { existsSync } from 'node:fs';
import { errorCode, explain, Refusal } from '@replab/contracts';
import { dockerRuntime, statusOf } from './docker.ts';
import { SYSTEM_PATH, type Runtime } from './runtime.ts';

const DEFAULT_HOST = 'unix:///var/run/docker.sock';
const PROBE_TIMEOUT_MS = 10_000;
const OR_BUBBLEWRAP = 'or set runtime = "bubblewrap" under [sandbox] in replab.toml.';

/** Asks the daemon whether it is there and has the image. It never pulls one. */
export async function openDocker(
  env: NodeJS.ProcessEnv,
  imageName: string,
  lab: string,
): Promise<Runtime> {
  const host = env['DOCKER_HOST'] || DEFAULT_HOST;
  if (!host.startsWith('unix://')) {
    throw new Refusal(
      'unsupported',
      `DOCKER_HOST is ${host}, but a sandbox mounts this machine's files, so its daemon must be here.`,
      `Point DOCKER_HOST at a unix:// socket, ${OR_BUBBLEWRAP}`,
    );
  }
  const socketPath = host.slice('unix://'.length);
  if (!existsSync(socketPath)) throw daemonDown(host, 'There is no such socket.');

  // Loading the client takes longer than a whole run in bubblewrap.
  const { default: Docker } = await import('dockerode');
  // The client would otherwise take a host from this process's own DOCKER_HOST.
  const address = { socketPath, host: undefined, protocol: 'http' as const };
  const prober = new Docker({ ...address, timeout: PROBE_TIMEOUT_MS });

  const info: unknown = await prober.info().catch((error: unknown) => {
    if (errorCode(error) !== 'EACCES') throw daemonDown(host, `${explain(error)}.`);
    throw new Refusal(
      'machine-lacks',
      `This user may not use Docker's socket, ${socketPath}.`,
      `Run \`sudo usermod -aG docker $USER\` and log in again, ${OR_BUBBLEWRAP}`,
    );
  });
  const image = await prober
    .getImage(imageName)
    .inspect()
    .catch((error: unknown) => {
      if (statusOf(error) === undefined) throw daemonDown(host, `${explain(error)}.`);
      throw new Refusal(
        'machine-lacks',
        `Docker has no image called ${imageName}.`,
        `Build it with \`docker build --tag ${imageName} images/session\`, ${OR_BUBBLEWRAP}`,
        { cause: error },
      );
    });

  const config = image.Config as { Env?: string[] | null } | null;
  const imagePath = config?.Env?.find((entry) => entry.startsWith('PATH='));
  const security = (info as { SecurityOptions?: string[] | null }).SecurityOptions ?? [];
  return dockerRuntime(new Docker(address), {
    lab,
    image: image.Id,
    path: imagePath?.slice('PATH='.length) ?? SYSTEM_PATH,
    // A rootless daemon maps the container's root to the user who started it.
    user: security.includes('name=rootless')
      ? { uid: 0, gid: 0 }
      : { uid: process.getuid?.() ?? 0, gid: process.getgid?.() ?? 0 },
  });
}

function daemonDown(host: string, detail: string): Refusal {
  return new Refusal(
    'machine-lacks',
    `Docker's daemon does not answer at ${host}. ${detail}`,
    `Start it with \`sudo systemctl start docker\`, ${OR_BUBBLEWRAP}`,
  );
}
