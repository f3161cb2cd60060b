import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, existsSync, readdirSync, writeFileSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import pg from 'pg';
import { locate, skipping, SYSTEM_PATH } from './machine.ts';

const DEBIAN = '/usr/lib/postgresql';
const versions = existsSync(DEBIAN) ? readdirSync(DEBIAN).sort().reverse() : [];
const folders = [...versions.map((version) => join(DEBIAN, version, 'bin')), SYSTEM_PATH];
export const INITDB = locate('initdb', [...folders, process.env['PATH']].join(':'));
/** Postgres refuses to run as root. */
const OWNER = process.getuid() === 0 ? { uid: 65534, gid: 65534 } : {};

export const PASSWORD = 'open-sesame';

/** Why the tests on a real server skip, if they do. */
export function lacksPostgres(): string | undefined {
  return skipping('Postgres', INITDB ? undefined : 'postgresql is not installed');
}

/** A real server that asks for a password, on a socket in a folder of its own. */
export async function startPostgres({ syncs = false } = {}) {
  const folder = await mkdtemp(join(tmpdir(), 'replab-pg-'));
  const [data, passwordFile] = [join(folder, 'data'), join(folder, 'password')];
  writeFileSync(passwordFile, PASSWORD, { mode: 0o644 });
  if (OWNER.uid) for (const path of [folder, passwordFile]) chownSync(path, OWNER.uid, OWNER.gid);
  const options = { ...OWNER, cwd: folder, env: {} };
  const setUp = ['--username=lab', `--pwfile=${passwordFile}`, '--auth=scram-sha-256', '--no-sync'];
  await promisify(execFile)(INITDB, [...setUp, '--encoding=UTF8', '--locale=C', data], options);

  let server;
  const kill = () => server.kill('SIGQUIT');
  const start = () => {
    const words = ['-D', data, '-k', folder, '-h', '', ...(syncs ? [] : ['-F'])];
    server = spawn(join(dirname(INITDB), 'postgres'), words, {
      ...options,
      stdio: ['ignore', 'ignore', 'pipe'],
    });
    process.once('exit', kill);
    let log = '';
    return new Promise<void>((resolve, reject) => {
      server.stderr.setEncoding('utf8').on('data', (text) => {
        log = (log + text).slice(-4000);
        if (log.includes('ready to accept connections')) resolve();
      });
      server.once('error', reject).once('close', () => {
        process.off('exit', kill);
        reject(new Error(`Postgres did not start:\n${log}`));
      });
    });
  };
  /** Ends the server with no checkpoint, as a crash would. */
  const crash = async () => {
    if (server.exitCode === null && server.signalCode === null && kill())
      await once(server, 'close');
  };
  /** The catalog makes a database that is not there. */
  const urlOf = (database: string) => `postgres://lab:${PASSWORD}@/${database}?host=${folder}`;
  await start();
  return {
    url: urlOf('replab'),
    urlOf,
    start,
    crash,
    async query(text: string, database = 'postgres') {
      const client = new pg.Client(urlOf(database));
      await client.connect();
      return client
        .query(text)
        .then(({ rows }) => rows)
        .finally(() => client.end());
    },
    async stop() {
      await crash();
      await rm(folder, { recursive: true, force: true });
    },
  };
}
