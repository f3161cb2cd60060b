import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, existsSync, openSync } from 'node:fs';
import { copyFile, mkdir, mkdtemp, readFile, rm, symlink, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { promisify } from 'node:util';
import Docker from 'dockerode';

const run = promisify(execFile);

const PATH = '/usr/sbin:/usr/bin:/sbin:/bin:/usr/local/sbin:/usr/local/bin';
const IMAGE = 'replab-test:latest';
const START_TIMEOUT_MS = 90_000;

/** A shell and its everyday tools. Their libraries include all that Claude Code's binary links. */
const PROGRAMS = `sh bash env awk base64 basename cat chmod cmp cp cut date dd diff dirname du echo
  expr false find grep gzip head id kill ln ls mkdir mkfifo mktemp mv od printenv printf pwd readlink
  realpath rm rmdir sed seq setsid sha256sum sleep sort stat tail tar tee test timeout touch tr true
  uname uniq wc whoami xargs yes`.split(/\s+/);
/** Folded into the C library since glibc 2.34, so only older binaries still name them. */
const LEGACY_LIBRARIES = ['libdl.so.2', 'libm.so.6', 'libpthread.so.0', 'librt.so.1'];

/** Why a suite must skip Docker here, which it also prints. In CI nothing may skip, so it throws. */
export function dockerUnavailable(): string | undefined {
  const reason = findReason();
  if (reason === undefined) return undefined;
  if (process.env['CI']) throw new Error(`The Docker tests must run in CI, but ${reason}.`);
  console.warn(`SKIPPING the Docker tests, because ${reason}.`);
  return reason;
}

function findReason(): string | undefined {
  if (process.platform !== 'linux') return 'they need Linux';
  if (process.getuid?.() !== 0) return 'only root can start a private daemon';
  if (!locate('dockerd')) return 'dockerd is not installed (apt-get install docker.io)';
  return undefined;
}

/** Starts a daemon that shares nothing with any other, and gives it an image of host programs. */
export async function startDocker(): Promise<{
  host: string;
  image: string;
  stop(): Promise<void>;
}> {
  // Not under TMPDIR, which may be too long for the sockets that the daemon makes.
  const folder = await mkdtemp('/tmp/replab-docker-');
  const socketPath = join(folder, 'docker.sock');
  const daemon = await startDaemon(folder, socketPath);
  const exited = once(daemon, 'exit');
  const docker = new Docker({ socketPath, host: undefined, protocol: 'http' });

  const stop = async () => {
    // The daemon would give each container ten seconds to obey a signal that it ignores.
    for (const { Id } of await docker.listContainers().catch(() => [])) {
      await docker
        .getContainer(Id)
        .kill()
        .catch(() => undefined);
    }
    daemon.kill('SIGKILL');
    await exited;
    await rm(folder, { recursive: true, force: true, maxRetries: 10 });
  };

  try {
    const root = await assembleImage(join(folder, 'image'));
    const deadline = Date.now() + START_TIMEOUT_MS;
    while (!(await docker.ping().catch(() => false))) {
      if (daemon.exitCode !== null || Date.now() > deadline) {
        throw new Error(`dockerd did not start:\n${await readFile(join(folder, 'log'), 'utf8')}`);
      }
      await pause(50);
    }
    await importImage(docker, root);
  } catch (error) {
    await stop();
    throw error;
  }
  return { host: `unix://${socketPath}`, image: IMAGE, stop };
}

/**
 * The daemon gets its own network, mounts and processes. So it cannot touch the machine's bridges
 * or firewall, and nothing of it outlives this process, however that ends.
 */
async function startDaemon(folder: string, socketPath: string) {
  await writeFile(join(folder, 'daemon.json'), '{}');
  const namespaces = ['--net', '--pid', '--mount-proc', '--kill-child'];
  // An empty /run hides the machine's own containerd, which dockerd would otherwise share.
  const withOwnRun = ['sh', '-c', 'mount -t tmpfs tmpfs /run && "$@"; exit $?', 'sh'];
  const dockerd = [
    'dockerd',
    ...['--bridge=none', '--iptables=false', '--ip-forward=false', '--ip-masq=false'],
    `--config-file=${folder}/daemon.json`,
    `--data-root=${folder}/data`,
    `--exec-root=${folder}/exec`,
    `--pidfile=${folder}/pid`,
    `--host=unix://${socketPath}`,
    '--exec-opt=native.cgroupdriver=cgroupfs',
  ];
  const log = openSync(join(folder, 'log'), 'w');
  const words = ['--pdeathsig=KILL', 'unshare', ...namespaces, ...withOwnRun, ...dockerd];
  const daemon = spawn('setpriv', words, { env: { PATH }, stdio: ['ignore', log, log] });
  closeSync(log);
  await once(daemon, 'spawn');
  return daemon;
}

async function assembleImage(root: string): Promise<string> {
  for (const name of ['usr/bin', 'etc', 'tmp']) await mkdir(join(root, name), { recursive: true });
  await symlink('usr/bin', join(root, 'bin'));

  const programs = PROGRAMS.map((name) => ({ name, path: locate(name) })).flatMap(
    ({ name, path }) => (path ? [{ name, path }] : []),
  );
  for (const { name, path } of programs) await copyFile(path, join(root, 'usr/bin', name));

  const { stdout } = await run(
    'ldd',
    programs.map(({ path }) => path),
  );
  const linked = [...stdout.matchAll(/(\/\S+) \(0x/g)].map(([, path]) => path ?? '');
  const besideLibc = dirname(linked.find((path) => path.endsWith('/libc.so.6')) ?? '/lib/');
  const legacy = LEGACY_LIBRARIES.map((name) => join(besideLibc, name));
  for (const path of new Set([...linked, ...legacy])) {
    await mkdir(join(root, dirname(path)), { recursive: true });
    await copyFile(path, join(root, path));
  }
  return root;
}

async function importImage(docker: Docker, root: string): Promise<void> {
  await run('tar', ['--create', '--file', `${root}.tar`, '--directory', root, '.']);
  const progress = await docker.importImage(`${root}.tar`, { repo: IMAGE });
  await once(progress.resume(), 'end');
  // The import reports a failure only within its progress.
  await docker.getImage(IMAGE).inspect();
}

function locate(name: string): string | undefined {
  return PATH.split(':')
    .map((folder) => join(folder, name))
    .find((path) => existsSync(path));
}
