import { execFileSync, spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { isBefore, REPLICAS_FROM } from '../../libs/eventlog/src/provision.ts';

export interface NatsServer {
  readonly url: string;
  /** Kills the server as a crash would, and keeps its data. */
  crash(): Promise<void>;
  /** Crashes the server if it runs, and starts it again with the same port and data. */
  restart(): Promise<void>;
  stop(): Promise<void>;
}

const ANY_FREE_PORT = '-1';

/** A real server with JetStream, on a free loopback port and a folder of its own. */
export async function startNats(extraArguments: string[] = []): Promise<NatsServer> {
  const folder = await mkdtemp(join(tmpdir(), 'replab-nats-'));
  const remove = () => rm(folder, { recursive: true, force: true });
  const words = ['--jetstream', '--store_dir', folder, '--addr', '127.0.0.1', ...extraArguments];
  let running = await launch([...words, '--port', ANY_FREE_PORT]).catch(async (error) => {
    await remove();
    throw error;
  });
  const { port } = running;
  return {
    url: `nats://127.0.0.1:${port}`,
    crash: () => kill(running.server),
    async restart() {
      await kill(running.server);
      running = await launch([...words, '--port', port]);
    },
    async stop() {
      await kill(running.server);
      await remove();
    },
  };
}

export function launch(
  words: string[],
  program = locate(),
): Promise<{ server: ChildProcess; port: string }> {
  const server = spawn(program, words, { env: {}, stdio: ['ignore', 'ignore', 'pipe'] });
  const killWithUs = () => server.kill('SIGKILL');
  process.once('exit', killWithUs);
  let log = '';
  return new Promise((resolve, reject) => {
    server.stderr.setEncoding('utf8').on('data', (text) => {
      log += text;
      const port = /client connections on 127\.0\.0\.1:(\d+)/.exec(log)?.[1];
      if (port && log.includes('Server is ready')) resolve({ server, port });
    });
    server.once('error', reject).once('close', () => {
      process.off('exit', killWithUs);
      reject(new Error(`nats-server did not start:\n${log}`));
    });
  });
}

export async function kill(server: ChildProcess): Promise<void> {
  if (server.exitCode !== null || server.signalCode !== null) return;
  server.kill('SIGKILL');
  await once(server, 'close');
}

/** REPLAB_TEST_NATS names another server than the machine's. */
export function locate(): string {
  if (process.env['REPLAB_TEST_NATS']) return process.env['REPLAB_TEST_NATS'];
  const folders = [...(process.env['PATH'] ?? '').split(delimiter), '/usr/sbin'];
  const found = folders.map((folder) => join(folder, 'nats-server')).find(existsSync);
  if (found) return found;
  throw new Error('These tests need nats-server. `npm run setup` installs it.');
}

export function versionOf(program: string): string {
  return /v([\d.]+)/.exec(execFileSync(program, ['--version']).toString())[1];
}

/** One that can keep replicas: the usual server if it is new enough, else REPLAB_TEST_NEWER_NATS. */
export function locateNewer(): string | undefined {
  return [locate(), process.env['REPLAB_TEST_NEWER_NATS']].find(
    (program) => program && !isBefore(versionOf(program), REPLICAS_FROM),
  );
}

export function whyNoReplicas(): string | undefined {
  if (locateNewer()) return undefined;
  return `they need nats-server ${REPLICAS_FROM} or later, named by REPLAB_TEST_NEWER_NATS (scripts/fetch-nats.sh gets one)`;
}
