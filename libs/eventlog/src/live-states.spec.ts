import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { PATIENTLY, startBus } from '../../../test/support/bus.ts';
import { folderWith } from '../../../test/support/folders.ts';
import { startNats } from '../../../test/support/nats.ts';
import { connectBus } from './bus.ts';

const at = (number) => ({ number, toml: `event = ${number}\n` });

it('keeps the latest state, in whatever order projectors put theirs', async () => {
  const { liveStates } = (await startBus()).bus;
  expect(await liveStates.get('a')).toBeUndefined();
  await Promise.all([3, 9, 1, 7, 9, 2].map((number) => liveStates.put('a', at(number))));
  await liveStates.put('a', at(8));
  expect(await liveStates.get('a')).toEqual(at(9));
});

it('tells a watcher of changes, but not of old states or of a state put again', async () => {
  const { liveStates } = (await startBus()).bus;
  await liveStates.put('old', at(1));
  const [all, one] = [[], []];
  const watchers = [
    await liveStates.watch(undefined, (name) => all.push(name)),
    await liveStates.watch('b', (name) => one.push(name)),
  ];
  for (const name of ['a', 'a', 'b']) await liveStates.put(name, at(1));

  await expect.poll(() => ({ all, one }), PATIENTLY).toEqual({ all: ['a', 'b'], one: ['b'] });
  await Promise.all(watchers.map((watcher) => watcher.stop()));
});

it('tells a watcher of a change made just after the server crashed and came back', async () => {
  const { bus, server, anotherBus } = await startBus();
  const changed = new Set();
  await bus.liveStates.watch(undefined, (name) => changed.add(name));
  await server.restart();
  await (await anotherBus()).liveStates.put('a', at(1));
  await expect.poll(() => [...changed], PATIENTLY).toEqual(['a']);
});

it('starts a follower at the beginning when nothing is recorded', async () => {
  const { liveStates } = (await startBus()).bus;
  expect(await liveStates.unfinished()).toEqual({ sequence: 0, names: [] });
});

it('starts a follower at the saved position, with every unfinished replication', async () => {
  const { liveStates } = (await startBus()).bus;
  await liveStates.markUnfinished('going', true);
  await liveStates.markUnfinished('ended', true);
  await liveStates.markUnfinished('ended', false);
  await liveStates.markUnfinished('never-marked', false);
  await liveStates.savePosition({ sequence: 40, names: ['failing'] });
  expect(await liveStates.unfinished()).toEqual({ sequence: 40, names: ['failing', 'going'] });
});

it('keeps no trace of a finished replication for a follower to read past', async () => {
  const { bus, outsider } = await startBus();
  await bus.liveStates.markUnfinished('ended', true);
  await bus.liveStates.markUnfinished('ended', false);
  const { streams } = await outsider();
  expect((await streams.info('KV_replab-state')).state.messages).toBe(0);
});

it('strikes a finished replication off on a server whose settings allow no purge', async () => {
  const permissions = { publish: { deny: ['$JS.API.STREAM.PURGE.>'] } };
  const settings = { authorization: { users: [{ user: 'lab', password: 'a', permissions }] } };
  const folder = folderWith({ 'nats.conf': JSON.stringify(settings, null, 2) });
  const nats = await startNats(['--config', join(folder, 'nats.conf')]);
  onTestFinished(() => nats.stop());
  const bus = await connectBus({ url: nats.url.replace('//', '//lab:a@'), reconnect: true });
  onTestFinished(() => bus.close());
  for (const name of ['going', 'ended']) await bus.liveStates.markUnfinished(name, true);
  await bus.liveStates.markUnfinished('ended', false);
  expect((await bus.liveStates.unfinished()).names).toEqual(['going']);
});
