import { randomBytes } from 'node:crypto';
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expect, it, vi } from 'vitest';
import { Vault } from '../libs/eventlog/src/vault.ts';
import { BackupReader } from '../services/cli/src/upkeep/backup-format.ts';
import { archivistBookmark } from '../services/git-archivist/src/bookmark.ts';
import { appendNotes, note, PATIENTLY } from './support/bus.ts';
import { direct } from './support/director.ts';
import { folderWith } from './support/folders.ts';
import { newLab } from './support/lab.ts';
import { ELSEWHERE, labToKeep } from './support/upkeep.ts';

const LATER_KIND = { kind: 'later-kind', name: 'one' };

async function backedUp(files = {}) {
  const from = await labToKeep();
  const study = await direct(from.lab, 'study', { files });
  await from.bus.log.append(LATER_KIND, undefined, note());
  await study.session();
  const file = join(from.desk, 'my lab é.backup');
  return { from, study, file, made: await from.json('backup', file) };
}

it('gives another lab the same events at the same places, the same blobs and the same commits', async () => {
  const large = randomBytes(1_200_000);
  const { from, file, made } = await backedUp({ 'data/large.bin': large });
  const to = await labToKeep();
  await to.bus.liveStates.savePosition({ sequence: 900, names: [] });
  await to.bus.liveStates.saveOpenAudits({ sequence: 900, names: [] });
  await to.bus.liveStates.put('study', { number: 900, toml: 'stale' });
  await to.bus.liveStates.markUnfinished('gone', true);
  await to.bus.durables.ensure({ role: 'webhook', name: 'chat' }, 'now');
  await to.bus.webhookStates.change('chat', (state) => ({ ...state, through: 900 }));

  const restored = await to.json('restore', file);
  expect(await to.contents()).toEqual(await from.contents());
  expect(restored).toMatchObject({ head: made.head, events_added: made.events, failed: [] });
  expect(restored.replications).toMatchObject([{ head: (await from.json('rebuild'))[0].head }]);
  expect(large.equals(readFileSync(join(to.lab.home.project('study'), 'data/large.bin')))).toBe(
    true,
  );
  expect(await to.bus.liveStates.get('study')).toEqual(await from.bus.liveStates.get('study'));
  expect(await to.bus.liveStates.unfinished()).toEqual({ sequence: 0, names: ['study'] });
  expect((await to.bus.liveStates.openAudits()).sequence).toBe(0);
  expect(await to.bus.durables.list('webhook')).toMatchObject([{ name: 'chat', behind: 0 }]);
  expect((await to.bus.webhookStates.get('chat')).through).toBe(made.events);
  expect(statSync(file).mode & 0o777).toBe(0o600);
});

it('has subscribers and webhooks go on where they were, with nothing lost and nothing sent again', async () => {
  const [from, to] = [await labToKeep(), await labToKeep()];
  const [tool, late] = ['tool', 'late'].map((name) => ({ role: 'subscriber', name }));
  const [chat, skipped] = ['chat', 'skipped'].map((name) => ({ role: 'webhook', name }));
  /** It stays at the event after the first `count`. */
  async function take({ bus }, durable, count = Infinity) {
    const got = [];
    const handle = async ({ sequence }) => got.length < count && got.push(sequence) > 0;
    await bus.durables.take(durable, { catchUp: true }, handle);
    return got;
  }
  for (const durable of [tool, chat, skipped]) await from.bus.durables.ensure(durable, 'now');
  await appendNotes(from.bus, 'notes', 4);
  await from.bus.durables.ensure(late, 'now');
  await appendNotes(from.bus, 'notes');
  await take(from, tool, 2);
  await take(from, chat, 3);
  await from.bus.webhookStates.change('skipped', (state) => ({ ...state, through: 5 }));

  await from.replab('backup', join(from.desk, 'file'));
  await to.replab('restore', join(from.desk, 'file'));
  const got = await Promise.all([tool, chat, late, skipped].map((one) => take(to, one)));
  expect(got).toEqual([[3, 4, 5], [4, 5], [5], []]);
});

it('holds the lab as of its start, with all that this cites, though the lab goes on', async () => {
  const { from, study, file } = await backedUp();
  const before = await from.contents();
  const { blobs } = Vault.prototype;
  vi.spyOn(Vault.prototype, 'blobs').mockImplementationOnce(async function* (extent) {
    await study.until();
    yield* blobs.call(this, extent);
  });
  await from.replab('backup', file);
  const to = await labToKeep();
  expect(await to.json('restore', file)).toMatchObject({ failed: [] });
  expect(await to.contents()).toEqual(before);

  // A later backup continues it, and an earlier one is refused.
  await from.replab('backup', `${file}.later`);
  await to.replab('restore', `${file}.later`);
  expect(await to.contents()).toEqual(await from.contents());
  await expect(to.replab('restore', file)).rejects.toThrow(/all of the backup, and \d+ later/);
});

it('keeps a half-restored lab closed, even to a service that reconnects, until it is finished', async () => {
  const { from, file } = await backedUp();
  const to = await labToKeep();
  const { placeEvent } = Vault.prototype;
  const dying = vi.spyOn(Vault.prototype, 'placeEvent').mockImplementation(function (item, place) {
    return place > 3 ? Promise.reject(new Error('killed')) : placeEvent.call(this, item, place);
  });
  await expect(to.replab('restore', file).finally(() => dying.mockRestore())).rejects.toThrow(
    'killed',
  );
  await expect(to.replab('events')).rejects.toThrow('only partly restored');
  await to.server.restart();
  await vi.waitFor(() => to.bus.ping(), PATIENTLY);
  await expect(appendNotes(to.bus, 'other')).rejects.toThrow('only partly restored');

  await to.replab('restore', file);
  expect(await to.contents()).toEqual(await from.contents());
  expect(await to.json('restore', file)).toMatchObject({ events_added: 0 });
  await appendNotes(to.bus, 'other');
});

it('writes nothing from a damaged file, beside a service, or into a lab with other events', async () => {
  const { file } = await backedUp();
  const to = await labToKeep();
  writeFileSync(`${file}.cut`, readFileSync(file).subarray(0, -1));
  await expect(to.replab('restore', `${file}.cut`)).rejects.toThrow('is cut short');
  await expect(to.replab('restore', to.desk)).rejects.toThrow('not a plain file');
  await to.bus.leases.renew(ELSEWHERE);
  await expect(to.replab('restore', file)).rejects.toThrow('1 other program');
  await to.bus.leases.release(ELSEWHERE.instance);
  await appendNotes(to.bus, 'other');
  await expect(to.replab('restore', file)).rejects.toThrow('1 event of its own');
  expect((await to.contents()).blobs.size).toBe(0);
  expect(await to.bus.upkeep.closedBy('restore')).toBeUndefined();
});

it('names a cut as a cut and a change as a change, wherever it is', async () => {
  const from = await labToKeep();
  await from.bus.blobs.put(Buffer.from('A blob'));
  await appendNotes(from.bus, 'one');
  const file = join(from.desk, 'small');
  await from.replab('backup', file);
  const whole = readFileSync(file);
  const handle = await open(file);
  const complaintAbout = async (bytes) => {
    writeFileSync(file, bytes);
    const reader = new BackupReader(handle, 'It');
    try {
      await reader.summary();
      for await (const item of reader.items()) expect(item.name).not.toBe('');
    } catch (error) {
      return error.message;
    }
    return 'none';
  };
  expect(await complaintAbout(whole)).toBe('none');
  for (let at = 16; at < whole.length; at += at < whole.length - 64 ? 13 : 1) {
    expect(await complaintAbout(whole.subarray(0, at))).toMatch('cut short');
    expect(await complaintAbout(whole.with(at, whole[at] ^ 1)), `${at}`).toMatch('altered');
  }
  expect(await complaintAbout(Buffer.concat([whole, whole]))).toMatch('altered');
  expect(await complaintAbout('replab backup 2\n')).toMatch('format 2');
  expect(await complaintAbout('PK\x03\x04')).toMatch('a zip');
  expect(await complaintAbout('')).toMatch('empty');
  await handle.close();
});

it('replaces no file but a backup that this lab continues', async () => {
  const { from, file } = await backedUp();
  const [kept, folder] = [readFileSync(file), folderWith({ thesis: 'Years of work' })];
  await expect(from.replab('backup', join(folder, 'thesis'))).rejects.toThrow('is not a backup');
  await expect(from.replab('backup', folder)).rejects.toThrow('is a folder');
  await expect(from.replab('backup', join(folder, 'no/such'))).rejects.toThrow('Cannot write');
  await expect((await labToKeep()).replab('backup', file)).rejects.toThrow('this lab lacks');
  expect(kept.equals(readFileSync(file))).toBe(true);
  expect(readdirSync(folder)).toEqual(['thesis']);
});

it("does not trust an archivist's bookmark from a log that went on otherwise", async () => {
  const [one, other] = [await labToKeep(), await labToKeep()];
  for (const { bus } of [one, other]) {
    await appendNotes(bus, 'study', 3);
    await bus.liveStates.savePosition({ sequence: 3, names: [] });
  }
  await archivistBookmark(one.lab).save({ sequence: 2, names: [] });
  const load = ({ bus }) => archivistBookmark({ home: one.lab.home, bus }).load();
  expect([(await load(one)).sequence, (await load(other)).sequence]).toEqual([2, 0]);
});

// `replab backup` wrote this file. It is never made again: a later format gets a file of its own.
it('restores a backup of format 1 into an embedded lab', async () => {
  const lab = newLab();
  const packed = readFileSync(new URL('backups/format-1.backup.gz', import.meta.url));
  writeFileSync(join(lab.desk, 'old'), gunzipSync(packed));
  expect(await lab.json('restore', 'old')).toMatchObject({
    head: '49cc9f69fa14c708bba90f636c6518ed6ff3205de13253f5915939555f0e99ee',
    replications: [{ name: 'study', head: '8bb1c775e1587062b68b6c842c38a3cb18b8d207' }],
  });
  expect(lab.read('data/zeros.txt')).toHaveLength(600_000);
  expect(lab.git('status', '--porcelain')).toBe('');
});
