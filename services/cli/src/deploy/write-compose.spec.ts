import { X509Certificate } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { parseSettings } from '@replab/contracts';
import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { folderWith } from '../../../../test/support/folders.ts';
import { writeCompose } from './write-compose.ts';

const ROOT = join(import.meta.dirname, '../../../..');
const OPERATOR = { uid: 1234, gid: 100 };
const SERVICES = readdirSync(join(ROOT, 'services')).filter((name) => name !== 'cli');

async function written(request = {}) {
  const { folder } = await writeCompose(folderWith(), request, OPERATOR);
  const read = (name) => readFileSync(join(folder, name), 'utf8');
  return { folder, read, ...parse(read('compose.yaml'), { merge: true }) };
}

describe('the Compose file', () => {
  it('runs every service under its own user, and gives it no other password', async () => {
    const { read, services } = await written();
    const { users } = JSON.parse(read('server-1/nats-server.conf')).authorization;
    const database = /POSTGRES_PASSWORD='(\w{48})'/.exec(read('env/postgres.env'))[1];
    expect(SERVICES).toContain('web');
    for (const name of SERVICES) {
      expect(services[name]?.command.slice(0, 2)).toEqual(['service', name]);
      const env = services[name].env_file.map(read).join('');
      const held = users.filter(({ password }) => env.includes(password));
      expect(held.map(({ user }) => user)).toEqual([`replab-${name}`]);
      expect(env.includes(database), name).toBe(name === 'state-projector');
      const mounts = JSON.stringify(services[name].volumes);
      expect(mounts).not.toMatch(/keys|\.env|server-|\.\/home(\/lab)?[:"]|\.sock/);
    }
  });

  it('names only files that are written, and variables that are set or have a default', async () => {
    const { folder, read, services, configs } = await written();
    const paths = Object.values(services).flatMap(({ env_file = [], volumes = [] }) => [
      ...env_file,
      ...volumes.map((one) => one.source ?? one.split(':')[0]).filter((path) => path[0] === '.'),
    ]);
    paths.push(...Object.values(configs).map(({ file }) => file));
    paths.push(/seccomp=(\S+)/.exec(read('compose.yaml'))[1]);
    expect(paths.filter((path) => !existsSync(join(folder, path)))).toEqual([]);
    const names = (text, pattern) => [...new Set([...text.matchAll(pattern)].map((m) => m[1]))];
    expect(names(read('compose.yaml'), /\$\{(\w+)(?:\}|:\?)/g).sort()).toEqual(
      names(read('.env'), /^(\w+)=/gm).sort(),
    );
    const manual = readFileSync(join(ROOT, 'docs/compose.md'), 'utf8');
    for (const name of names(read('compose.yaml'), /\$\{(\w+):-/g)) expect(manual).toContain(name);
    expect(() => parseSettings(Buffer.from(read('home/replab.toml')), 'it')).not.toThrow();
  });

  it('mounts each server where its settings look, under the names in its certificate', async () => {
    const { read, services } = await written({ natsPort: 5000 });
    for (const name of ['server-1', 'server-2', 'server-3']) {
      const { tls, jetstream, http } = JSON.parse(read(`${name}/nats-server.conf`));
      const [settings, data] = services[name].volumes.map((one) => one.split(':'));
      expect([settings[0], tls.key_file]).toEqual([`./${name}`, `${settings[1]}/key.pem`]);
      expect(jetstream.store_dir).toBe(`${data[1]}/${name}/store`);
      expect(services[name].healthcheck.test).toContain(`http://${http}/healthz`);
      const certificate = new X509Certificate(read(`${name}/cert.pem`));
      expect(certificate.checkHost(name)).toBe(name);
      expect(certificate.checkIP('127.0.0.1')).toBe('127.0.0.1');
      expect(read('env/web.env')).toContain(`${name}:4222`);
    }
    expect(read('approver.env')).toContain(':5000,tls://127.0.0.1:5001,tls://127.0.0.1:5002');
  });

  it('publishes on loopback alone, and outwaits a drain', async () => {
    const { services } = await written();
    const ports = Object.values(services).flatMap(({ ports = [] }) => ports);
    expect(ports).toHaveLength(4);
    for (const port of ports) expect(port).toMatch(/^(\$\{\w+:-)?127\.0\.0\.1:/);
    const { drain_minutes } = parseSettings(undefined, 'none').sessions;
    for (const name of ['session-runner', 'auditor']) {
      const [, minutes] = /^(\d+)m$/.exec(services[name].stop_grace_period);
      expect(Number(minutes)).toBeGreaterThan(drain_minutes);
    }
  });
});

it('keeps every password to its owner', async () => {
  const { folder, read } = await written({ subscriber: ['tool'] });
  const secret = readdirSync(folder, { recursive: true }).filter(
    (name) => statSync(join(folder, name)).isFile() && /[\da-f]{48}|PRIVATE/.test(read(name)),
  );
  expect(secret).toContain('subscriber-tool.env');
  expect(secret.filter((name) => statSync(join(folder, name)).mode & 0o077)).toEqual([]);
});

it.each([
  [{}, { uid: 0, gid: 0 }, 'ordinary user'],
  [{ natsPort: 65_534 }, OPERATOR, 'three ports'],
])('refuses %j for %j', async (request, operator, words) => {
  const folder = folderWith();
  const refusal = await writeCompose(folder, request, operator).catch((error) => error);
  expect(`${refusal.message} ${refusal.remedy}`).toContain(words);
  expect(readdirSync(folder)).toEqual([]);
});
