import { spawn } from 'node:child_process';
import { open } from 'node:fs/promises';
import { connect } from 'node:net';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { setTimeout } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { oneLine, Refusal } from '@replab/contracts';
import type { Home } from '@replab/host';
import { KEEPER_SOCKET, READY } from './keeper-protocol.ts';
import { findProgram } from './programs.ts';

const KEEPER = fileURLToPath(new URL('keeper.js', import.meta.url));
/** A server that is recovering a large store after a crash can take this long. */
const PATIENCE_MS = 120_000;
const RETRY_MS = 25;

export interface Attachment {
  readonly url: string;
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

async function join(folder: string): Promise<Attachment | undefined> {
  // A socket's path may have 107 bytes, and a home's may have more.
  const handle = await open(folder, 'r');
  const socket = connect(`/proc/self/fd/${handle.fd}/${KEEPER_SOCKET}`);
  const closed = new Promise<void>((resolve) => socket.on('close', () => resolve()));
  const url = await firstLine(socket).finally(() => handle.close());
  if (url === undefined) return undefined;
  return {
    url,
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
  const keeper = spawn(
    flock,
    ['--nonblock', '--no-fork', 'keeper.lock', process.execPath, KEEPER, ...programs],
    { cwd: folder, env: {}, detached: true, stdio: ['ignore', 'pipe', 'ignore'] },
  );
  keeper.unref();
  const word = await firstLine(keeper.stdout);
  keeper.stdout.destroy();
  if (word === undefined || word === READY) return word === READY;
  throw new Refusal(
    'lab-unreachable',
    `The embedded nats-server did not start: ${oneLine(word, 400)}`,
    `Its log is ${folder}/nats-server.log. Check that the disk has room, and that it is version 2.9 or later.`,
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
