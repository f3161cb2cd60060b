import { execSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import * as http from 'node:http';
import * as https from 'node:https';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { openAuditLab, problemOf } from '../../../../../test/support/audit-workplace.ts';
import { folderWith } from '../../../../../test/support/folders.ts';
import { listen, makeAuthority } from '../../../../../test/support/site.ts';
import { fetchDatasets } from './datasets.ts';

const digest = (text) => createHash('sha256').update(text).digest('hex');
const sha256 = digest('1,2\n');

async function startServer(tls = undefined) {
  const asked = [];
  const server = (tls ? https.createServer(tls) : http.createServer()).on(
    'request',
    (request, reply) => {
      asked.push(request.url);
      const { pathname, searchParams } = new URL(request.url, 'http://127.0.0.1');
      const last = pathname.split('/').at(-1);
      if (searchParams.has('to')) reply.writeHead(302, { location: searchParams.get('to') }).end();
      else if (/^\d+$/.test(last)) reply.writeHead(Number(last)).end();
      else if (last === 'cut')
        reply.writeHead(200, { 'content-length': 9 }).write('1', () => reply.destroy());
      else if (last === 'huge') reply.writeHead(200, { 'content-length': 2 ** 40 }).write('1');
      else if (last !== 'silent') reply.end('1,2\n');
    },
  );
  const { port } = await listen(server);
  return { asked, host: `127.0.0.1:${port}`, url: `${tls ? 'https' : 'http'}://127.0.0.1:${port}` };
}

async function open(lines = '') {
  const lab = await openAuditLab(lines);
  const get = (train, { fresh = false, path = undefined } = {}) =>
    fetchDatasets(lab.place(), { train }, async () => path, { fresh });
  return { lab, get };
}

describe('a dataset', () => {
  it('is mounted read-only, and fetched again only if fresh or it has no digest', async () => {
    const { tls, caFile } = makeAuthority();
    const { asked, host, url } = await startServer(tls);
    const { lab, get } = await open(`allow_hosts = ["${host}"]\nca_bundle = "${caFile}"`);
    const uri = `${url}/a.csv`;
    const [got] = await Promise.all([get({ uri, sha256 }), get({ uri, sha256 })]);
    expect(got.used).toEqual([{ name: 'train', uri, sha256, bytes: 4 }]);
    const script = 'cat /data/train; echo > /data/train || echo read-only';
    expect(await lab.run(got, 'sh', '-c', script)).toBe('1,2\nread-only\n');
    await get({ uri, sha256 });
    expect(asked).toHaveLength(1);
    await get({ uri, sha256 }, { fresh: true });
    await get({ uri });
    expect((await get({ uri })).used).toEqual(got.used);
    expect(asked).toHaveLength(4);
  });

  it("that cannot be had is the paper's fault or the lab's, by the answer", async () => {
    const { host, url } = await startServer();
    const { get } = await open(`allow_hosts = ["${host}"]\n[audit]\nresolve_minutes = 0.02`);
    for (const [mode, paths] of Object.entries({
      'data-missing': ['404', '410', '?to=file:///a.csv'],
      'fetch-failure': ['500', '429', 'cut', 'silent'],
      'lab-fault': ['huge'],
    })) {
      for (const path of paths) {
        const problem = await problemOf(get({ uri: `${url}/${path}`, sha256 }));
        expect([path, problem.mode]).toEqual([path, mode]);
      }
    }
    const altered = await problemOf(get({ uri: `${url}/a.csv`, sha256: digest('old') }));
    expect(altered.mode).toBe('data-altered');
    expect(altered.message).toMatch(new RegExp(`${sha256}.*${digest('old')}`));
  });

  it('may come from a private base that is configured, and from no other private place', async () => {
    const [base, other] = [await startServer(), await startServer()];
    const { get } = await open(`[audit.schemes]\nclawrxiv = "${base.url}/store"`);
    expect((await get({ uri: 'clawrxiv://obj/abc?to=def' })).used[0].sha256).toBe(sha256);
    for (const uri of [`${base.url}/a`, `clawrxiv://obj?to=${other.url}/a`]) {
      expect((await problemOf(get({ uri }))).remedy).toContain('allow_hosts');
    }
    for (const uri of ['clawrxiv://../a', 'clawrxiv://obj/%2e%2e%2f%2e%2e/a']) {
      expect((await problemOf(get({ uri }))).message).toContain('leads out of');
    }
    expect(base.asked).toEqual([
      '/store/obj/abc?to=def',
      '/store/obj/def',
      `/store/obj?to=${other.url}/a`,
    ]);
    expect(other.asked).toEqual([]);
    expect(await problemOf(get({ uri: 'other://a' }))).toMatchObject({
      mode: 'lab-fault',
      remedy: expect.stringContaining('[audit.schemes]'),
    });
  });

  it('that is a folder has the digest that find and sha256sum give', async () => {
    const { get } = await open();
    const names = ['a/b', 'a.b', 'B', 'é', '\u{1F600}', '\uFF21', 'back\\slash', 'two\nlines'];
    const files = { ...Object.fromEntries(names.map((name) => [name, name])), to: { link: 'a' } };
    const command = 'find . -type f -print0 | LC_ALL=C sort -z | xargs -0 sha256sum | sha256sum';
    for (const path of [folderWith(files), folderWith()]) {
      const [expected] = execSync(command, { cwd: path, encoding: 'utf8' }).split(' ');
      expect((await get({ uri: 'data' }, { path })).used[0].sha256).toBe(expected);
    }
    const path = join(folderWith({ a: 'new' }), 'a');
    expect((await problemOf(get({ uri: 'file:a', sha256 }, { path }))).mode).toBe('data-altered');
    expect((await problemOf(get({ uri: 'a' }))).mode).toBe('data-missing');
  });
});
