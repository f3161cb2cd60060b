// Loading is most of the time of `status`, and a lab that is up has it all loaded. So this imports next to nothing.
import { closeSync, openSync, statSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { homeRoot } from '@replab/host/home-root';
import { thisBuild } from './this-build.ts';

/** In the server's folder, which only its owner can enter. */
export const STATUS_SOCKET = 'status.sock';
const PATIENCE_MS = 1_000;

export interface StatusRequest {
  readonly outlook: string;
  readonly words: readonly string[];
  readonly cwd: string;
  readonly env: { readonly TERM: string | undefined; readonly NO_COLOR: string | undefined };
  readonly screen: { readonly isTTY: boolean; readonly columns: number };
}

/** What two processes must have in common to word a status alike: their very code, first of all. */
export function outlookOf(env: NodeJS.ProcessEnv): string {
  const variables = ['HOME', 'TZ', 'REPLAB_NATS_URL'].map((name) => env[name]);
  // A process keeps the time zone that the machine had at its start.
  const zone = statSync('/etc/localtime', { throwIfNoEntry: false });
  return JSON.stringify([thisBuild(), zone?.ino, zone?.ctimeMs, homeRoot(env), ...variables]);
}

/** Whether it is `status [NAME] [--json]`, which changes nothing and ends by itself. */
export function isPlainStatus([command, ...rest]: readonly string[]): boolean {
  const names = rest.filter((word) => word !== '--json');
  return command === 'status' && names.length <= 1 && !names[0]?.startsWith('-');
}

/** What the command would print. Undefined at any doubt or trouble, and then the caller does the work. */
export async function statusFromResident(
  words: readonly string[],
  env: NodeJS.ProcessEnv,
  { isTTY, columns }: NodeJS.WriteStream,
): Promise<string | undefined> {
  if (!isPlainStatus(words)) return undefined;
  try {
    const answer = await ask(join(homeRoot(env), 'lab', 'server'), {
      ...{ outlook: outlookOf(env), words, cwd: process.cwd() },
      env: { TERM: env['TERM'], NO_COLOR: env['NO_COLOR'] },
      screen: { isTTY, columns },
    });
    // As JSON, one that was cut short cannot pass for a whole one.
    return JSON.parse(answer) as string;
  } catch {
    return undefined;
  }
}

function ask(folder: string, request: StatusRequest): Promise<string> {
  // A socket's path may have 107 bytes, and a home's may have more.
  const descriptor = openSync(folder, 'r');
  return new Promise((resolve) => {
    let answer = '';
    const socket = connect(`/proc/self/fd/${descriptor}/${STATUS_SOCKET}`);
    socket
      .setEncoding('utf8')
      .setTimeout(PATIENCE_MS, () => socket.destroy())
      .on('data', (text: string) => (answer += text))
      .on('error', () => undefined)
      .on('close', () => {
        closeSync(descriptor);
        resolve(answer);
      })
      .end(JSON.stringify(request));
  });
}
