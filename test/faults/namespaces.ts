import { execFile, spawn, type SpawnOptions } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { SYSTEM_PATH } from '../support/machine.ts';

const KINDS = ['--net', '--mount', '--uts', '--ipc'];
const ENV = { PATH: SYSTEM_PATH };

export type Namespaces = Awaited<ReturnType<typeof openNamespaces>>;

/**
 * A network, mounts, a host name and processes of their own, which a shell script sets up. They have
 * no name on this machine, and nothing in them outlives this process, however that ends.
 */
export async function openNamespaces(script: string, ...words: string[]) {
  // As process 1, a shell that waits reaps every orphan.
  const init = `${script}\necho ready; exec >&-; sleep infinity & wait`;
  const unshare = ['unshare', ...KINDS, '--pid', '--mount-proc', '--kill-child'];
  const command = ['--pdeathsig=KILL', ...unshare, 'sh', '-ec', init, 'sh', ...words];
  const keeper = spawn('setpriv', command, { cwd: '/', env: ENV });
  const closed = once(keeper, 'close');
  const complaint = text(keeper.stderr);
  if (!(await Promise.race([once(keeper.stdout, 'data'), closed.then(() => false)]))) {
    throw new Error(`The namespaces could not be made: ${await complaint}`);
  }

  const { pid } = keeper;
  const enter = [`--target=${pid}`, ...KINDS, `--pid=/proc/${pid}/ns/pid_for_children`];
  return {
    pid,
    spawn: (words: string[], { env, ...options }: SpawnOptions = {}) =>
      spawn('nsenter', [...enter, ...words], { env: { ...ENV, ...env }, ...options }),
    /** Runs a script there, and gives its standard output. */
    async shell(commands: string) {
      const words = [...enter, 'sh', '-ec', commands];
      return (await promisify(execFile)('nsenter', words, { env: ENV })).stdout;
    },
    async close() {
      keeper.kill('SIGKILL');
      await closed;
    },
  };
}
