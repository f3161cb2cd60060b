import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync } from 'node:fs';
import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import Docker from 'dockerode';
import { locate, SYSTEM_PATH } from './machine.ts';
import { packImage, TEST_IMAGE, TEST_IMAGE_ENV } from './test-image.ts';

const START_TIMEOUT_MS = 90_000;

export function whyNoEngine(program: string, debianPackage: string): string | undefined {
  if (process.platform !== 'linux') return 'they need Linux';
  if (process.getuid?.() !== 0) return 'only root can start a private engine';
  if (!locate(program)) return `${program} is not installed (apt-get install ${debianPackage})`;
  return undefined;
}

/** Starts an engine that shares nothing with any other, and gives it an image of host programs. */
export async function startEngine(
  prepare: (folder: string, host: string) => Promise<{ command: string[]; env?: object }>,
) {
  // Not under TMPDIR, which may be too long for the sockets that an engine makes.
  const folder = await mkdtemp('/tmp/replab-engine-');
  const socketPath = join(folder, 'engine.sock');
  const host = `unix://${socketPath}`;
  const daemon = await startApart(folder, await prepare(folder, host));
  const exited = once(daemon, 'exit');
  const client = new Docker({ socketPath, host: undefined, protocol: 'http' });

  const stop = async () => {
    // Killing the engine would end its containers too, but leave their cgroups.
    for (const { Id } of await client.listContainers({ all: true }).catch(() => [])) {
      const container = client.getContainer(Id);
      await container.kill().catch(() => undefined);
      await container.remove({ force: true }).catch(() => undefined);
    }
    daemon.kill('SIGKILL');
    await exited;
    await rm(folder, { recursive: true, force: true, maxRetries: 10 });
  };

  try {
    const archive = await packImage(folder);
    const deadline = Date.now() + START_TIMEOUT_MS;
    while (!(await client.ping().catch(() => false))) {
      if (daemon.exitCode !== null || Date.now() > deadline) {
        throw new Error(`The engine did not start:\n${await readFile(`${folder}/log`, 'utf8')}`);
      }
      await pause(50);
    }
    await importImage(client, archive);
  } catch (error) {
    await stop();
    throw error;
  }
  return { host, image: TEST_IMAGE, client, stop };
}

export async function importImage(client: Docker, archive: string): Promise<void> {
  const variables = Object.entries(TEST_IMAGE_ENV).map((pair) => `ENV ${pair.join('=')}`);
  const progress = await client.importImage(archive, { repo: TEST_IMAGE, changes: variables });
  await once(progress.resume(), 'end');
  // The import reports a failure only within its progress.
  await client.getImage(TEST_IMAGE).inspect();
}

/**
 * The engine gets its own network, mounts and processes. So it cannot touch the machine's bridges
 * or firewall, and nothing of it outlives this process, however that ends.
 */
async function startApart(folder: string, { command, env = {} }) {
  const namespaces = ['--net', '--pid', '--mount-proc', '--kill-child'];
  // An empty /run hides the machine's own containerd, which dockerd would otherwise share.
  const withOwnRun = ['sh', '-c', 'mount -t tmpfs tmpfs /run && "$@"; exit $?', 'sh'];
  const log = openSync(join(folder, 'log'), 'w');
  const words = ['--pdeathsig=KILL', 'unshare', ...namespaces, ...withOwnRun, ...command];
  const daemon = spawn('setpriv', words, {
    cwd: folder,
    env: { PATH: SYSTEM_PATH, ...env },
    stdio: ['ignore', log, log],
  });
  closeSync(log);
  await once(daemon, 'spawn');
  return daemon;
}
