import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { digestOf } from '@replab/workspace';
import { expect, it } from 'vitest';
import { appendNotes, history, note } from './support/bus.ts';
import { direct } from './support/director.ts';
import { newLab, until } from './support/lab.ts';
import { ELSEWHERE, labToKeep } from './support/upkeep.ts';

const CHUNK_BYTES = 512 * 1024;

it('collects what nothing cites, and keeps what any event reaches through any blobs', async () => {
  const { lab, bus, desk, env, json } = await labToKeep();
  const put = async (content) => (await bus.blobs.put(Buffer.from(content))).digest;
  const large = randomBytes(CHUNK_BYTES + 100);
  const agent = { driver: 'claude-code' };
  await (
    await direct(lab, 'study', { agent, files: { 'data/large.bin': large } })
  ).until('verification');
  const leaf = await put('Cited from across two chunks');
  const middle = await put(`${' '.repeat(CHUNK_BYTES - 30)}ab${leaf.toUpperCase()}`);
  const top = await put(JSON.stringify({ more: [middle] }));
  await bus.log.append({ kind: 'later-kind', name: 'x' }, undefined, note({ top }));
  const { blobs: strays } = await json('collect');
  const [cited, [{ head }]] = [await bus.vault.digests(), await json('rebuild')];
  expect(strays).toBe(0);
  expect(cited).toContain(leaf);

  // Its first chunk is also that of a cited blob.
  await put(Buffer.concat([large.subarray(0, CHUNK_BYTES), Buffer.from('tail')]));
  await put(await put('Cited only by a stray'));
  const found = { blobs: 4, bytes: 64 + 4 + 64 + 21, kept: cited.size };
  expect(await json('collect', '--dry-run')).toEqual({ ...found, dry_run: true });
  expect((await bus.vault.digests()).size).toBe(cited.size + 4);
  expect(await json('collect')).toEqual({ ...found, dry_run: false });
  expect(await bus.vault.digests()).toEqual(cited);

  expect(await json('rebuild')).toMatchObject([{ head }]);
  expect(large.equals(await bus.blobs.get(digestOf(large)))).toBe(true);
  expect(large.equals(await bus.blobs.get(await put(large)))).toBe(true);
  const { replab } = newLab({ env });
  await replab('export', '-o', join(desk, 'study.zip'));
  await replab('verify', join(desk, 'study.zip'));
});

it('collects nothing beside a service, or from a lab that it cannot read whole', async () => {
  const { bus, outsider, replab } = await labToKeep();
  const { digest } = await bus.blobs.put(Buffer.from('A stray'));
  await bus.leases.renew(ELSEWHERE);
  await expect(replab('collect')).rejects.toThrow('needs the lab to itself');
  await bus.upkeep.close('collect', ELSEWHERE.instance);
  await expect(replab('events')).rejects.toThrow('closed while `replab collect` runs');
  await bus.leases.release(ELSEWHERE.instance);

  await appendNotes(bus, 'newer');
  await expect(replab('collect')).rejects.toThrow(/Nothing was removed.*newer replab/);
  await (await outsider()).client.publish('replab.log.later-kind.x', 'Not an event');
  await expect(replab('collect')).rejects.toThrow(/Nothing was removed.*is not an event/);
  expect(await bus.vault.digests()).toEqual(new Set([digest]));
});

it.each(['embedded', 'shared'])('sees a mere command at work in a lab that is %s', async (kind) => {
  const url = kind === 'shared' ? (await labToKeep()).server.url : '';
  const lab = newLab({ env: { REPLAB_NATS_URL: url } });
  await lab.init();
  const follower = lab.start(['events', '--follow']);
  await until(() => follower.said.out);
  expect(await lab.attempt('collect')).toMatchObject({
    code: 2,
    err: expect.stringContaining('1 other program'),
  });
});

it('rebuilds one projection at a time, and goes on past a history that it cannot read', async () => {
  const { lab, bus, replab, json } = await labToKeep();
  await direct(lab, 'study');
  const stale = { number: 900, toml: 'stale' };
  await bus.liveStates.put('study', stale);
  expect(await json('rebuild', '--state')).toMatchObject([{ name: 'study', head: null }]);
  expect((await bus.liveStates.get('study')).number).toBe(1);
  expect(existsSync(lab.home.project('study'))).toBe(false);

  await bus.liveStates.put('study', stale);
  await appendNotes(bus, 'a-newer-one');
  const { out, err, code } = await replab('rebuild', '--repository');
  expect(err).toMatch(/a-newer-one is not rebuilt.*newer replab/);
  expect([code, out]).toEqual([3, expect.stringMatching(/study: 1 commit, up to [\da-f]{40}/)]);
  expect(await bus.liveStates.get('study')).toEqual(stale);
});

it("filters a history by number, time and type, and prints an audit's too", async () => {
  const { lab, bus, replab } = await labToKeep();
  await (await direct(lab, 'study')).session();
  const numbers = async (...words) =>
    (await replab('events', '--json', ...words)).out
      .split('\n')
      .flatMap((line) => (line ? JSON.parse(line).number : []));
  const all = (await bus.log.read(history('study'))).map(({ number }) => number);
  expect(await numbers('--since', '1', '--until', '3', '--follow')).toEqual([2, 3]);
  expect(await numbers('--from', '2h', '--to', 'now', '--follow')).toEqual(all);
  expect(await numbers('--type', 'Checkpoint.*, replication.initialized')).toEqual([1, 5]);
  expect(await numbers('--to', '2h ago')).toEqual([]);
  await expect(numbers('--since', '3', '--until', '3')).rejects.toThrow('No event comes after');

  let head;
  for (const day of [1, 2, 3]) {
    head = await bus.log.append({ kind: 'audit', name: 'paper' }, head, {
      ...note({ every_seconds: day }),
      ...{ type: 'replab.audit.scheduled', time: new Date(2030, 0, day, 12).toISOString() },
    });
  }
  const audit = ['--audit', 'paper'];
  expect(await numbers(...audit, '--from', '2030-01-02', '--to', '2030-01-02')).toEqual([2]);
  expect(await numbers(...audit, '--type', 'audit.started')).toEqual([]);
  expect((await replab('events', ...audit, '--since', '2')).out).toBe(
    '   3  2030-01-03 12:00:00  audit.scheduled {"every_seconds":3}\n',
  );
  await expect(numbers(...audit, '--type', 'session')).rejects.toThrow('No event has the type');
  await expect(numbers('--bench', 'none')).rejects.toThrow('no benchmark run called');
});
