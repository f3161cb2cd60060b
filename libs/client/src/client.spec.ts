import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { provideStreams } from '@replab/eventlog';
import { Home, Lab } from '@replab/host';
import { copyHistory } from '@replab/replication-store';
import { expect, it, onTestFinished, vi } from 'vitest';
import { history, note, PATIENTLY } from '../../../test/support/bus.ts';
import { startDeployment } from '../../../test/support/deployment.ts';
import { direct } from '../../../test/support/director.ts';
import * as facts from '../../../test/support/facts.ts';
import { folderWith } from '../../../test/support/folders.ts';
import { appendRaw, openWatchedLab } from '../../../test/support/watched-lab.ts';
import { connect } from './client.ts';

async function start() {
  const opened = await openWatchedLab();
  const client = await connect({ url: opened.readerUrl });
  onTestFinished(() => client.close());
  const catchUp = async (name, options = {}) => {
    const got = [];
    await client.subscribe({ name, catchUp: true, ...options }, (each) => void got.push(each));
    return got;
  };
  const study = await direct(opened.lab, 'study');
  await study.until('plan');
  await study.session();
  return { ...opened, client, catchUp, study };
}
const keys = (deliveries) => deliveries.map(({ key }) => key);

it('gives a user who may only read the whole log in order, and then only what is new', async () => {
  const { lab, catchUp, study, client } = await start();
  const first = await catchUp('all');
  expect(await catchUp('late', { from: 'now' })).toEqual([]);
  await study.until();
  const behind = (await lab.bus.log.lastSequence()) - first.length;
  expect(await client.subscribers()).toMatchObject([
    { name: 'all', behind },
    { name: 'late', behind },
  ]);

  const rest = await catchUp('all', { from: 'now' });
  const all = [...first, ...rest];
  expect(all.map(({ sequence }) => sequence)).toEqual(all.map((_, index) => index + 1));
  expect(all.filter(({ counts, copied }) => !counts || copied)).toEqual([]);
  expect(all.at(-1)).toMatchObject({
    type: 'replication.completed',
    data: { result: 'replicated' },
  });
  expect(keys(await catchUp('late'))).toEqual(keys(rest));
  const opened = await catchUp('some', { types: ['checkpoint.opened'] });
  expect(opened.map(({ data }) => data.checkpoint)).toEqual(['plan', 'final']);

  await expect(client.remove('all')).rejects.toMatchObject({
    code: 'denied',
    message: expect.stringContaining('This NATS user may not'),
  });
  await expect(catchUp('a.b')).rejects.toThrow("cannot be a subscriber's name");
  await expect(catchUp('x', { types: ['checkpoint.opend'] })).rejects.toMatchObject({
    remedy: 'Did you mean checkpoint.opened?',
  });
});

it('begins again at the event whose handler threw', async () => {
  const { client, catchUp } = await start();
  const failing = client.subscribe({ name: 'a' }, ({ key }) => {
    if (key === 'replication/study/4') throw new Error('The disk is full.');
  });
  await expect(failing).rejects.toThrow('The disk is full.');
  expect(keys(await catchUp('a'))).toEqual(['replication/study/4', 'replication/study/5']);
});

it('gives an event again whose subscriber died with it in hand, and none after it first', async () => {
  const { readerUrl, catchUp } = await start();
  const doomed = await connect({ url: readerUrl });
  const dying = doomed.subscribe({ name: 'a' }, async ({ key }) => {
    if (key === 'replication/study/4') await doomed.close();
  });
  await expect(dying).rejects.toMatchObject({ code: 'lab-unreachable' });
  expect(keys(await catchUp('a'))).toEqual(['replication/study/4', 'replication/study/5']);
});

it('misses nothing when the server is killed, and ends when it is removed', async () => {
  const { nats, lab, client, catchUp, study } = await start();
  await catchUp('idle', { from: 'now' });
  const seen = new Set();
  const following = client.subscribe({ name: 'a' }, ({ sequence }) => void seen.add(sequence));
  const before = await lab.bus.log.lastSequence();
  await vi.waitUntil(() => seen.size === before, PATIENTLY);
  await study.add(facts.approved);
  await nats.restart();
  await vi.waitFor(() => lab.bus.ping(), PATIENTLY);
  await study.until('final');
  const last = await lab.bus.log.lastSequence();
  await vi.waitUntil(() => seen.size === last, PATIENTLY);
  expect([...seen]).toEqual(Array.from({ length: last }, (_, index) => index + 1));
  expect(await catchUp('idle')).toHaveLength(last - before);

  const ending = expect(following).rejects.toThrow('The subscriber a has been removed.');
  await lab.bus.durables.remove({ role: 'subscriber', name: 'a' });
  await ending;
});

it('says which events count for nothing, and which are a copy of the past', async () => {
  const { lab, catchUp, study } = await start();
  const events = await lab.bus.log.read(history('study'));
  const state = await study.state();
  await catchUp('a', { from: 'now' });
  const { commit } = events.at(-1).envelope.data;
  const approval = { ...facts.approved(state).data, commit };
  await appendRaw(lab, history('study'), 'checkpoint.approved', approval);
  await appendRaw(
    lab,
    history('study'),
    'checkpoint.approved',
    { ...approval, opened: 2 },
    study.human,
  );
  await appendRaw(lab, { kind: 'listing', name: 'study' }, 'listing.withdrawn', { kind: 'audit' });
  await appendRaw(lab, { kind: 'audit', name: 'p' }, 'audit.interrupted', {
    start: 1,
    cause: 'lost',
  });
  await appendRaw(lab, { kind: 'audit', name: 'p' }, 'audit.scheduled', { every_seconds: 60 });
  await study.makePublic();
  const judged = await catchUp('a');
  expect(judged.map(({ counts }) => counts)).toEqual([false, false, false, false, true, true]);
  expect(judged[0].reason).toBe('It is not signed with an enrolled human key.');
  expect(judged[1].reason).toBe((await study.state()).ignored[1].reason);

  const copying = { original: 'study', events, keys: [] };
  await copyHistory(lab.bus, study.human, { ...copying, kind: 'import', name: 'brought' });
  await copyHistory(lab.bus, study.human, { ...copying, kind: 'fork', name: 'twin' });
  const from = { name: 'study', event: 5, digest: events[4].digest };
  await lab.store.finishFork(
    'twin',
    study.human,
    facts.parted(state, 'forked', { name: 'twin', from }),
  );
  const copies = await catchUp('a', { types: ['checkpoint.opened', 'replication.forked'] });
  expect(copies.map(({ key, counts, copied }) => [key, counts, copied])).toEqual([
    ['replication/brought/5', true, true],
    ['replication/twin/5', true, true],
    ['replication/twin/6', true, false],
  ]);
});

it('hands over what it cannot read, whatever the filter, and goes on', async () => {
  const { lab, catchUp, study } = await start();
  await catchUp('a', { from: 'now' });
  await appendRaw(lab, history('study'), 'telescope.pointed', {});
  await appendRaw(lab, history('study'), 'replication.paused', {}, study.human);
  await lab.bus.log.append({ kind: 'telescope', name: 'x' }, undefined, note());
  const other = await direct(lab, 'other');
  await other.add(() => ({ type: 'replication.paused', data: {} }));
  const got = await catchUp('a', { types: ['replication.paused'] });
  expect(got.map(({ type, envelope }) => [type, envelope.type])).toEqual([
    ['unreadable', 'replab.telescope.pointed'],
    ['unreadable', 'replab.replication.paused'],
    ['unreadable', 'replab.test.noted'],
    ['replication.paused', 'replab.replication.paused'],
  ]);
  expect(got[1].reason).toContain('Event 6 of study was written by a newer replab');
});

it("has an example with a plain NATS client, which resumes, as a deployed lab's subscriber", async () => {
  const deployment = await startDeployment();
  onTestFinished(deployment.stop);
  await provideStreams(deployment.options('admin'));
  const admin = { ...deployment.env('admin'), REPLAB_HOME: folderWith() };
  const lab = await Lab.open(new Home(admin), admin, deployment.options('admin'));
  onTestFinished(() => lab.close());
  const study = await direct(lab, 'study');
  await study.session();
  const program = fileURLToPath(new URL('../../../examples/subscriber/main.js', import.meta.url));
  async function firstLine() {
    const env = deployment.env('subscriber');
    const child = spawn(process.execPath, [program], { env, stdio: ['ignore', 'pipe', 'inherit'] });
    onTestFinished(() => void child.kill('SIGKILL'));
    const [line] = await once(createInterface(child.stdout), 'line');
    const standing = () => lab.bus.durables.standing({ role: 'subscriber', name: 'example' });
    await vi.waitUntil(async () => (await standing()).behind === 0, PATIENTLY);
    child.kill('SIGTERM');
    expect(await once(child, 'close')).toEqual([0, null]);
    return line;
  }
  expect(await firstLine()).toBe('study, event 5: checkpoint "plan" opened');
  await study.until('final');
  expect(await firstLine()).toMatch(/^study, event \d+: checkpoint "final" opened$/);
});
