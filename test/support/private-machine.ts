import { execFile, spawn, type SpawnOptions } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, chmodSync, chownSync, mkdirSync, mkdtempSync } from 'node:fs';
import { readFileSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { locate, SYSTEM_PATH } from './machine.ts';

export const HOSTNAME = 'node1';
const FIRST_UID = 52_001;

const INIT = `set -e
mount -t tmpfs -o mode=755 tmpfs /run
mkdir /run/sshd
for file in passwd group hosts; do mount --bind "$file" "/etc/$file"; done
hostname ${HOSTNAME}
if [ "$1" = true ]; then
  ip link set lo up
  # getaddrinfo finds nothing until there is an address besides 127.0.0.1.
  ip address add 127.0.0.2/8 dev lo
fi
echo ready
exec >&-
# As process 1, a shell that waits reaps every orphan.
sleep infinity & wait`;

export type PrivateMachine = Awaited<ReturnType<typeof startMachine>>;

/** `programs` gives the Debian package of each. */
export function whyNoMachine(programs: Record<string, string>): string | undefined {
  if (process.platform !== 'linux') return 'they need Linux';
  if (process.getuid?.() !== 0) return 'only root can make their namespaces and users';
  const missing = Object.entries(programs).filter(([program]) => !locate(program));
  if (missing.length === 0) return undefined;
  return `programs are missing (apt-get install ${missing.map(([, name]) => name).join(' ')})`;
}

/**
 * Namespaces with their own processes, users, host name and /run, and all other files in common
 * with this machine. Nothing in them outlives this process, however that ends.
 */
export async function startMachine({ ownNetwork }: { ownNetwork: boolean }) {
  // Not under TMPDIR, which may be closed to other users or too long for a socket.
  const folder = mkdtempSync('/tmp/replab-machine-');
  chmodSync(folder, 0o755);
  for (const name of ['passwd', 'group']) {
    writeFileSync(join(folder, name), readFileSync(`/etc/${name}`));
  }
  writeFileSync(join(folder, 'hosts'), `127.0.0.1 localhost ${HOSTNAME}\n`);

  const env = { PATH: SYSTEM_PATH, SLURM_CONF: join(folder, 'slurm.conf') };
  const shared = ['--mount', '--uts', ...(ownNetwork ? ['--net'] : [])];
  const unshare = ['unshare', ...shared, '--pid', '--mount-proc', '--kill-child'];
  const init = spawn(
    'setpriv',
    ['--pdeathsig=KILL', ...unshare, 'sh', '-c', INIT, 'sh', `${ownNetwork}`],
    {
      cwd: folder,
      env,
    },
  );
  const closed = once(init, 'close');
  const complaint = text(init.stderr);
  const stop = async () => {
    init.kill('SIGKILL');
    await closed;
    await rm(folder, { recursive: true, force: true, maxRetries: 10 });
  };
  if (!(await Promise.race([once(init.stdout, 'data'), closed.then(() => false)]))) {
    await stop();
    throw new Error(`The namespaces could not be made: ${await complaint}`);
  }

  const enter = [`--target=${init.pid}`, ...shared, `--pid=/proc/${init.pid}/ns/pid_for_children`];
  let users = 0;
  return {
    folder,
    stop,
    spawn: (command: string[], options: SpawnOptions) =>
      spawn('nsenter', [...enter, ...command], { env, ...options }),

    /** Runs a command as root, and gives its standard output. */
    async run(...command: string[]) {
      return (await promisify(execFile)('nsenter', [...enter, ...command], { env })).stdout;
    },

    /** An ordinary user with an empty home. The caller writes their login shell. */
    addUser() {
      const uid = FIRST_UID + users++;
      const name = `user${users}`;
      const own = join(folder, name);
      const [home, shell] = [join(own, 'my home'), join(own, 'shell')];
      mkdirSync(home, { recursive: true });
      chownSync(home, uid, uid);
      appendFileSync(join(folder, 'passwd'), `${name}:*:${uid}:${uid}::${home}:${shell}\n`);
      appendFileSync(join(folder, 'group'), `${name}:x:${uid}:\n`);
      return { name, uid, home, shell, folder: own };
    },
  };
}
