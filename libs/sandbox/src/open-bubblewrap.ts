import { access, constants, readFile } from 'node:fs/promises';
import { delimiter, isAbsolute, join } from 'node:path';
import { errorCode, explain, Refusal } from '@replab/contracts';
import { bubblewrapRuntime } from './bubblewrap.ts';
import { runIn, type Surroundings } from './run-in.ts';
import { SYSTEM_PATH, type Runtime } from './runtime.ts';

const PROBE_TIMEOUT_MS = 60_000;

/** The kernel settings that keep user namespaces from ordinary users, with the value that does. */
const RESTRICTIONS = [
  { setting: 'kernel.apparmor_restrict_unprivileged_userns', closed: '1', open: '0' },
  { setting: 'kernel.unprivileged_userns_clone', closed: '0', open: '1' },
  { setting: 'user.max_user_namespaces', closed: '0', open: '15000' },
];

/** Finds bubblewrap, and runs a command in it to be sure that this machine lets it work. */
export async function openBubblewrap(
  env: NodeJS.ProcessEnv,
  surroundings: Surroundings,
): Promise<Runtime> {
  const runtime = await bubblewrapRuntime(await findProgram(env['PATH'] ?? SYSTEM_PATH));
  try {
    const { ended, exitCode } = await runIn(runtime, surroundings, {
      key: 'probe',
      // No owner, so that no sweep takes this process's folder for a dead one's.
      owner: '',
      command: ['true'],
      workdir: '/',
      env: {},
      mounts: [],
      network: 'none',
      timeoutMs: PROBE_TIMEOUT_MS,
    });
    if (exitCode !== 0) throw new Error(`A trial command ended with ${exitCode ?? ended}.`);
  } catch (error) {
    // A system error is about the lab's own folder, such as a full disk.
    if (errorCode(error) !== undefined) throw error;
    const message = `bubblewrap does not work on this machine. ${explain(error)}`;
    throw new Refusal('machine-lacks', message, await remedyFor(readSetting), { cause: error });
  }
  return runtime;
}

export async function remedyFor(
  read: (setting: string) => Promise<string | undefined>,
): Promise<string> {
  for (const { setting, closed, open } of RESTRICTIONS) {
    if ((await read(setting)) !== closed) continue;
    return `This system restricts user namespaces. Allow them with \`sudo sysctl -w ${setting}=${open}\`, or see docs/sandboxes.md for a lasting way and for Docker.`;
  }
  return 'It needs user namespaces, which a container usually withholds. Run replab on the host or in a virtual machine, or see docs/sandboxes.md for Docker.';
}

async function readSetting(setting: string): Promise<string | undefined> {
  const path = join('/proc/sys', ...setting.split('.'));
  return (await readFile(path, 'utf8').catch(() => undefined))?.trim();
}

async function findProgram(searchPath: string): Promise<string> {
  for (const folder of searchPath.split(delimiter).filter((entry) => isAbsolute(entry))) {
    try {
      await access(join(folder, 'bwrap'), constants.X_OK);
      return join(folder, 'bwrap');
    } catch {
      // It may be in the next folder.
    }
  }
  throw new Refusal(
    'machine-lacks',
    'Sessions need a sandbox, and bubblewrap (bwrap) is not on PATH.',
    'Run `npm run setup`, or install it with `sudo apt-get install bubblewrap`.',
  );
}
