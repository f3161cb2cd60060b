import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { connect } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import type { Refusal } from '@replab/contracts';
import { unlessAborted, type Route } from '../connection.ts';
import { diagnose } from './diagnose.ts';
import { loginWords, options, startSsh, tellMaster } from './ssh-program.ts';

/** How long our master outlives its last client. We are one, for as long as we live. */
const PERSIST_SECONDS = 3;

/** An ssh that holds a connection, and runs commands for whoever comes to its socket. */
export interface Master {
  readonly socket: string;
  readonly isGone: () => boolean;
  readonly close: () => Promise<void>;
}

/** The user's own master if one runs, and else one of ours. */
export async function findMaster(route: Route, signal: AbortSignal): Promise<Master> {
  const config = await readConfig(route, signal);
  const socket = /^controlpath (.+)$/m.exec(config)?.[1];
  if (socket === undefined || socket === 'none') return startMaster(route, signal);
  if (await tellMaster(route, socket, 'check')) {
    return { socket, isGone: () => !existsSync(socket), close: () => Promise.resolve() };
  }
  const expired = route.troubles.loginExpired(!/^controlmaster false$/m.test(config));
  return startMaster(route, signal, expired);
}

async function readConfig(route: Route, signal: AbortSignal): Promise<string> {
  const ssh = startSsh(route, [...loginWords(route), '-G']);
  const reading = Promise.all([text(ssh.child.stdout), ssh.exited, ssh.closed]);
  const [config, status] = await inTime(reading, route, signal).finally(ssh.kill);
  if (status === 0) return config;
  throw route.troubles.sshFails(ssh.stderr().trim().split(/\r?\n/)[0] ?? '');
}

async function startMaster(route: Route, signal: AbortSignal, expired?: Refusal): Promise<Master> {
  // Not under TMPDIR, which may be too long for a socket.
  const folder = await mkdtemp('/tmp/replab-ssh-');
  const socket = join(folder, 'master');
  const ssh = startSsh(route, [
    ...options('ControlMaster=yes', `ControlPersist=${PERSIST_SECONDS}`),
    ...loginWords(route),
    // Without -v, ssh names no fingerprint, and hides what goes wrong at a jump host.
    ...['-S', socket, '-f', '-N', '-v'],
  ]);
  const cleanUp = async () => {
    ssh.kill();
    await rm(folder, { recursive: true, force: true });
  };

  try {
    ssh.child.stdout.resume();
    if ((await inTime(ssh.exited, route, signal)) !== 0) {
      await inTime(ssh.closed, route, signal);
      throw await diagnose(ssh.stderr(), route, expired);
    }
    const lease = connect(socket).resume();
    const gone = new Promise((resolve) => lease.on('error', () => undefined).on('close', resolve));
    await once(lease, 'connect').catch(() => {
      throw route.troubles.broken();
    });
    const close = async () => {
      if (!(await tellMaster(route, socket, 'exit').catch(() => false))) lease.destroy();
      await gone;
      await cleanUp();
    };
    return { socket, isGone: () => lease.destroyed, close };
  } catch (error) {
    await tellMaster(route, socket, 'exit').catch(() => false);
    await cleanUp();
    throw error;
  }
}

/** ConnectTimeout covers neither the login nor a proxy command that hangs. */
async function inTime<T>(work: Promise<T>, route: Route, signal: AbortSignal): Promise<T> {
  const late = new AbortController();
  const giveUp = () => late.abort(route.troubles.unreachable('silent'));
  const timer = setTimeout(giveUp, 2 * route.timing.connectSeconds * 1000);
  try {
    return await unlessAborted(unlessAborted(work, late.signal), signal);
  } finally {
    clearTimeout(timer);
  }
}
