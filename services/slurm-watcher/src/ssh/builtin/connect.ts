import { connect } from 'node:net';
import { constants } from 'node:os';
import { errorCode, type Refusal } from '@replab/contracts';
import ssh2, { type Client, type ClientChannel } from 'ssh2';
import { tailOf, unlessAborted, type Channel, type Connection, type Route } from '../connection.ts';
import type { Exit } from '../ssh.ts';
import type { NetworkFault, Troubles } from '../troubles.ts';
import { findIdentities } from './identities.ts';
import { readKnownHost } from './known-hosts.ts';
import { logIn } from './log-in.ts';

const SIGNALS: Partial<Record<string, number>> = { ...constants.signals };
/** Gives 255, as the system's ssh does for every signal. */
const UNKNOWN_SIGNAL = 127;

const FAULT_BY_CODE: Partial<Record<string, NetworkFault>> = {
  ECONNREFUSED: 'refused',
  ENOTFOUND: 'unnamed',
  EAI_AGAIN: 'unnamed',
  ETIMEDOUT: 'silent',
  EHOSTUNREACH: 'unrouted',
  ENETUNREACH: 'unrouted',
};

/** Connects with ssh2. Without its native addon it prefers AES-GCM, which Node does natively. */
export async function connectBuiltin(route: Route, signal: AbortSignal): Promise<Connection> {
  const { settings, timing, troubles } = route;
  const known = await unlessAborted(readKnownHost(route), signal);
  const identities = await unlessAborted(findIdentities(route), signal);

  const sock = connect({ host: settings.host, port: settings.port ?? 22, noDelay: true });
  const client = new ssh2.Client();
  const ready = new Promise<void>((resolve, refuse) => {
    client.on('ready', resolve);
    client.on('close', () => refuse(troubles.unreachable('dropped')));
    client.on('error', (error) => {
      // When the agent will not sign with one key, the next is tried.
      if (error.level === 'agent') return;
      refuse(refusalFor(error, troubles));
      sock.destroy();
    });
    client.connect({
      sock,
      ...logIn(route, identities, refuse),
      algorithms: { serverHostKey: known.algorithms },
      hostVerifier: (key: Buffer) => {
        const objection = known.objection(key);
        if (objection) refuse(objection);
        return !objection;
      },
      readyTimeout: timing.connectSeconds * 1000,
      keepaliveInterval: timing.keepAliveSeconds * 1000,
      keepaliveCountMax: timing.keepAliveMisses,
    });
  });
  try {
    await unlessAborted(ready, signal);
  } catch (error) {
    sock.destroy();
    throw error;
  }

  const breakers = new Set<() => void>();
  const closed = new Promise<void>((resolve) => client.once('close', resolve));
  client.once('close', () => breakers.forEach((onBreak) => onBreak()));
  return {
    isOpen: () => sock.readyState === 'open',
    start: (command) => start(client, command, breakers, troubles),
    close() {
      client.end();
      sock.destroy();
      return closed;
    },
  };
}

function refusalFor(error: Error & { level?: string }, troubles: Troubles): Refusal {
  if (/too many authentication failures/i.test(error.message)) return troubles.tooManyKeys();
  if (/no matching/.test(error.message)) return troubles.unsupported("the server's algorithms");
  if (error.level === 'client-timeout') return troubles.unreachable('silent');
  return troubles.unreachable(FAULT_BY_CODE[errorCode(error) ?? ''] ?? 'dropped');
}

function start(client: Client, command: string, breakers: Set<() => void>, troubles: Troubles) {
  return new Promise<Channel | 'no-channel'>((resolve, refuse) => {
    try {
      client.exec(command, (error, stream) => {
        if (!error) resolve(channelOf(stream, breakers, troubles));
        else if ('reason' in error && typeof error.reason === 'number') resolve('no-channel');
        else refuse(troubles.broken());
      });
    } catch {
      refuse(troubles.broken());
    }
  });
}

function channelOf(stream: ClientChannel, breakers: Set<() => void>, troubles: Troubles): Channel {
  const stderr = tailOf(stream.stderr);
  const stderrEnded = new Promise((resolve) => stream.stderr.once('end', resolve));
  const ended = new Promise<Exit>((resolve, refuse) => {
    // A status can arrive ahead of the last output, so it counts only once the channel has closed.
    const onBreak = () => refuse(troubles.broken());
    breakers.add(onBreak);
    stream.once('close', (code?: number | null, signal?: string) => {
      breakers.delete(onBreak);
      const status = code ?? 128 + (SIGNALS[signal ?? ''] ?? UNKNOWN_SIGNAL);
      if (code === undefined) onBreak();
      else void stderrEnded.then(() => resolve({ status, stderr: stderr() }));
    });
  });
  ended.catch(() => undefined);
  return {
    stdin: stream,
    stdout: stream,
    ended,
    hangUp() {
      stream.close();
      stream.unpipe().resume();
    },
  };
}
