import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { open } from 'node:fs/promises';
import { connect } from 'node:net';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { oneLine, Refusal } from '@replab/contracts';
import type { Home } from '@replab/host';
import { findProgram } from '../programs.ts';
import { KEEPER_SOCKET, READY } from './keeper-protocol.ts';

const KEEPER = fileURLToPath(new URL('keeper.js', import.meta.url));
/** A server that is recovering a large store after a crash can take this long. */
const PATIENCE_MS = 120_000;
const RETRY_MS = 25;
const LOCK_HELD = 75;

export interface Attachment {
  readonly url: string;
  readonly storeFolder: string;
  /** If this was the server's last user, it resolves once the server has stopped. */
  readonly leave: () => Promise<void>;
}

/** Joins the home's embedded server, which is started if it is not running. */
export async function attach(home: Home, env: NodeJS.ProcessEnv): Promise<Attachment> {
  if (process.platform !== 'linux') {
    throw new Refusal(
      'machine-lacks',
      `The embedded lab needs Linux, and this machine runs ${process.platform}.`,
      'Run it in WSL2 or a Lima virtual machine, or set REPLAB_NATS_URL to use a lab elsewhere.',
    );
  }
  const folder = await home.privateFolder('server');
  const deadline = performance.now() + PATIENCE_MS;
  while (performance.now() < deadline) {
    const attachment = await join(folder);
    if (attachment) return attachment;
    if (!(await startKeeper(folder, env))) await setTimeout(RETRY_MS);
  }
  throw new Refusal(
    'lab-unreachable',
    `Another process holds the lab in ${home.root}, and does not answer.`,
    'If it runs on another host that shares this folder, stop it there with `replab down`.',
  );
}

/** How many processes use the embedded server, the caller among them. */
export async function countUsers(home: Home): Promise<number> {
  const handle = await open(await home.privateFolder('server'), 'r');
  const socket = connect(`/proc/self/fd/${handle.fd}/${KEEPER_SOCKET}`).end();
  const [, users] = (await text(socket).finally(() => handle.close())).split('\n');
  // The keeper of an earlier release does not say, but some other command must have started it.
  return users ? Number(users) : 2;
}

async function join(folder: string): Promise<Attachment | undefined> {
  // A socket's path may have 107 bytes, and a home's may have more.
  const handle = await open(folder, 'r');
  const socket = connect(`/proc/self/fd/${handle.fd}/${KEEPER_SOCKET}`);
  const closed = new Promise<void>((resolve) => socket.on('close', () => resolve()));
  const url = await firstLine(socket).finally(() => handle.close());
  if (url === undefined) return undefined;
  return {
    url,
    storeFolder: folder,
    leave: () => {
      socket.end();
      return closed;
    },
  };
}

/** False if another keeper holds the lock, because it is just starting or stopping. */
async function startKeeper(folder: string, env: NodeJS.ProcessEnv): Promise<boolean> {
  const flock = findProgram('flock', env);
  const programs = [findProgram('nats-server', env), flock, findProgram('setpriv', env)];
  const lock = ['--nonblock', '--no-fork', `--conflict-exit-code=${LOCK_HELD}`, 'keeper.lock'];
  const keeper = spawn(flock, [...lock, process.execPath, KEEPER, ...programs], {
    cwd: folder,
    // Node itself may need it. The keeper outlives this command, and has no use for its secrets.
    env: { LD_LIBRARY_PATH: env['LD_LIBRARY_PATH'] },
    detached: true,
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const closed = once(keeper, 'close');
  const complaint = firstLine(keeper.stderr);
  if ((await firstLine(keeper.stdout)) === READY) {
    for (const stream of [keeper.stdout, keeper.stderr]) stream.destroy();
    keeper.unref();
    return true;
  }
  await closed;
  if (keeper.exitCode === LOCK_HELD) return false;
  throw new Refusal(
    'lab-unreachable',
    `The embedded nats-server did not start: ${oneLine((await complaint) ?? 'it was killed.', 400)}`,
    `Check that ${folder} is yours, on a local disk with room, and that nats-server is version 2.9 or later.`,
  );
}

/** Undefined if the stream fails or ends first. */
function firstLine(stream: Readable): Promise<string | undefined> {
  return new Promise((resolve) => {
    const nothing = () => resolve(undefined);
    stream.on('error', nothing).on('close', nothing);
    createInterface(stream).on('error', nothing).once('line', resolve);
  });
}
