import { chmodSync, cpSync, mkdtempSync, readFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseEnv } from 'node:util';
import { stringify } from 'smol-toml';
import { expect, onTestFinished } from 'vitest';
import { locateNewer } from '../support/nats.ts';
import { INITDB, PASSWORD } from '../support/postgres.ts';
import { WEBHOOK_SECRET } from '../support/receiver.ts';
import { Daemon } from './daemon.ts';
import { DISK, Host } from './host.ts';
import { startNetwork } from './network.ts';
import { startWitness } from './testimony.ts';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const REPLAB = [process.execPath, join(ROOT, 'services/cli/bin/replab.js')];
const AS_NOBODY = ['setpriv', '--reuid=65534', '--regid=65534', '--clear-groups'];
const [WEBHOOK_PORT, WEB_PORT] = [8080, 7340];

export const SERVERS = ['server-1', 'server-2', 'server-3'];
/** One of them dies for good. */
export const RUNNERS = ['runner-1', 'runner-2', 'runner-3'];
/** Each has a host of its name. */
export const SERVICES = [
  'checkpoint-gate',
  'auditor',
  'git-archivist',
  'state-projector',
  'notifier',
  'web',
];

export type Site = Awaited<ReturnType<typeof buildSite>>;

/** A lab that is deployed as docs/deploy.md says, with a host for each part and a desk for people. */
export async function buildSite(concurrency: number, fail: (error: Error) => void) {
  const { network, hosts } = await bootHosts([
    ...SERVERS,
    ...RUNNERS,
    ...SERVICES,
    'postgres',
    'desk',
  ]);
  const { desk, postgres, web } = hosts;
  const database = `postgres://lab:${PASSWORD}@${postgres.address}/replab`;
  const envOf = (role: string) => ({
    ...{ HOME: DISK, REPLAB_HOME: `${DISK}/home` },
    ...(role && parseEnv(readFileSync(desk.at('etc', `${role}.env`), 'utf8'))),
    ...(role === 'state-projector' && { REPLAB_DATABASE_URL: database }),
    ...(role === 'notifier' && { WEBHOOK_SECRET }),
  });
  const attempt = (host: Host, role: string, words: string[], env = {}) =>
    host.run([...REPLAB, ...words], { ...envOf(role), ...env });
  async function replab(...command: Parameters<typeof attempt>) {
    const { code, out, err } = await attempt(...command);
    expect(code, `replab ${command[2].join(' ')}\n${err}`).toBe(0);
    return out;
  }

  const servers = SERVERS.flatMap((name) => ['--server', hosts[name].address]);
  await replab(desk, '', ['deploy', 'init', `${DISK}/etc`, ...servers, '--webhook', 'team']);
  const daemons: Record<string, Daemon> = {};
  const install = (name: string, files: string[], program) => {
    for (const file of files)
      cpSync(desk.at('etc', file), hosts[name].at('etc', file), { recursive: true });
    daemons[name] = new Daemon(hosts[name], program, fail);
  };
  for (const name of SERVERS) {
    const words = [locateNewer(), '-c', `${DISK}/etc/${name}/nats-server.conf`];
    install(name, ['ca.pem', name], { words, ready: 'Server is ready' });
  }
  for (const name of [...RUNNERS, ...SERVICES]) {
    const role = RUNNERS.includes(name) ? 'session-runner' : name;
    hosts[name].write('home/replab.toml', settingsOf(role, concurrency, desk));
    install(name, ['ca.pem'], {
      words: [...REPLAB, 'service', role],
      env: envOf(role),
      ready: '"msg":"Started."',
    });
  }
  install('postgres', [], await setUpPostgres(postgres));

  const start = (names: string[]) => Promise.all(names.map((name) => daemons[name].start()));
  await start([...SERVERS, 'postgres']);
  const [token, ...keys] = await Promise.all([
    replab(web, '', ['token', 'add', 'ada']),
    ...[web, desk].map((host) => replab(host, '', ['key', 'show'])),
  ]);
  await replab(desk, 'admin', ['deploy', 'streams', '--replicas', '3']);
  for (const [index, key] of keys.entries()) {
    await replab(desk, 'admin', ['key', 'enrol', `key-${index}`, /ed25519:\S+/.exec(key)[0]]);
  }
  const witness = await startWitness(
    desk,
    { ...envOf('admin'), DATABASE_URL: database, WEBHOOK_PORT },
    fail,
  );
  await start([...RUNNERS, ...SERVICES]);

  /** A request to the web service, which is a POST if it has a body. */
  const api = (path: string, body?: object) =>
    witness.ask('fetch', `http://${web.address}:${WEB_PORT}/api/${path}`, {
      headers: { authorization: `Bearer ${token.trim()}`, 'content-type': 'application/json' },
      ...(body && { method: 'POST', body: JSON.stringify(body) }),
    });
  return { network, hosts, daemons, witness, api, attempt, replab };
}

async function bootHosts(names: string[]) {
  const folder = mkdtempSync(`${DISK}/replab-faults-`);
  chmodSync(folder, 0o755);
  const network = await startNetwork(names);
  const programs = [ROOT, dirname(process.execPath), dirname(locateNewer())];
  const hosts = names.map((name) => new Host(name, join(folder, name), network, programs));
  onTestFinished(async () => {
    await Promise.all([...hosts.map((host) => host.halt()), network.close()]);
    if (process.env['FAULT_KEEP']) console.log(`The hosts' disks are in ${folder}.`);
    else await rm(folder, { recursive: true, force: true, maxRetries: 10 });
  });
  await Promise.all(hosts.map((host) => host.boot()));
  return { network, hosts: Object.fromEntries(hosts.map((host) => [host.name, host])) };
}

function settingsOf(role: string, concurrency: number, desk: Host) {
  const url = `http://${desk.address}:${WEBHOOK_PORT}/`;
  return stringify({
    sandbox: { runtime: 'bubblewrap' },
    sessions: { concurrency },
    documents: { pdf: false },
    web: { host: '0.0.0.0', port: WEB_PORT },
    ...(role === 'notifier' && { webhooks: [{ name: 'team', url, secret_env: 'WEBHOOK_SECRET' }] }),
  });
}

async function setUpPostgres(host: Host) {
  const data = `${DISK}/data`;
  host.write('password', PASSWORD);
  host.write('hba.conf', 'host all lab samenet scram-sha-256\n');
  const options = ['--username=lab', `--pwfile=${DISK}/password`, '--encoding=UTF8', '--locale=C'];
  const { code, err } = await host.run([
    ...AS_NOBODY,
    INITDB,
    ...options,
    '--auth=scram-sha-256',
    '--no-sync',
    data,
  ]);
  expect(code, err).toBe(0);
  // A killed process loses nothing that it has written, so the disk need not be synced.
  const flags = ['-D', data, '-k', DISK, '-h', host.address, '-F', `--hba_file=${DISK}/hba.conf`];
  return {
    words: [...AS_NOBODY, join(dirname(INITDB), 'postgres'), ...flags],
    ready: 'ready to accept connections',
  };
}
