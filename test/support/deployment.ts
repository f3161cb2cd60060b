import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { jetstream, jetstreamManager } from '@nats-io/jetstream';
import { connectBus } from '@replab/eventlog';
import { onTestFinished } from 'vitest';
import { dial } from '../../libs/eventlog/src/connection.ts';
import { writeDeployment } from '../../services/cli/src/deploy/write-deployment.ts';
import { kill, launch, locate, versionOf } from './nats.ts';

export const NATS_VERSION = versionOf(locate());

/** Real servers on loopback, started from the files that `replab deploy init` writes. No streams are made. */
export async function startDeployment({ count = 1, program = locate(), ...request } = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'replab deploy é-'));
  const server = [];
  while (server.length < count) server.push(`127.0.0.1:${await freePort()}`);
  const natsVersion = versionOf(program);
  const written = await writeDeployment(folder, { server, natsVersion, ...request });
  const start = async (index) =>
    (await launch(['-c', written.servers[index].config], program)).server;
  const running = await Promise.all(server.map((_, index) => start(index)));

  /** As a shell reads the role's file. */
  function env(role) {
    const script = '. "$0"; printf "%s\\n" "$REPLAB_NATS_URL" "$REPLAB_NATS_CA"';
    const said = execFileSync('sh', ['-c', script, written.roles[role]], { env: {} });
    const [REPLAB_NATS_URL, REPLAB_NATS_CA] = said.toString().split('\n');
    return { REPLAB_NATS_URL, REPLAB_NATS_CA };
  }
  function options(role) {
    const { REPLAB_NATS_URL: url, REPLAB_NATS_CA: ca } = env(role);
    return { url, ca, reconnect: true };
  }
  return {
    ...{ env, options, roles: Object.keys(written.roles) },
    /** On any server, or on one alone. */
    async bus(role, only?) {
      const all = options(role);
      const url = only === undefined ? all.url : all.url.replace(/@.*/, `@${server[only]}`);
      const bus = await connectBus({ ...all, url });
      onTestFinished(() => bus.close());
      return bus;
    },
    /** A bare client under a role's user, for what replab itself would never do. */
    async client(role) {
      const connection = await dial(options(role));
      onTestFinished(() => connection.close());
      const manager = await jetstreamManager(connection);
      return { connection, js: jetstream(connection), manager };
    },
    crash: (index) => kill(running[index]),
    async stop() {
      await Promise.all(running.map(kill));
      rmSync(folder, { recursive: true });
    },
  };
}

/** Below the ports that the kernel hands out, with the one for routes free too. */
async function freePort() {
  while (true) {
    const port = 20_000 + Math.floor(Math.random() * 2000);
    if ((await isFree(port)) && (await isFree(port + 2000))) return port;
  }
}

async function isFree(port) {
  const probe = createServer().listen(port, '127.0.0.1');
  return once(probe, 'listening').then(
    () => once(probe.close(), 'close').then(() => true),
    () => false,
  );
}
