import { expect, it, onTestFinished } from 'vitest';
import { appendNotes, history, note, PATIENTLY, startBus } from '../../../test/support/bus.ts';
import { startNats } from '../../../test/support/nats.ts';
import { connectBus } from './bus.ts';

async function newServer(words = []) {
  const server = await startNats(words);
  onTestFinished(server.stop);
  return server;
}

async function connectTo(url) {
  const bus = await connectBus({ url, reconnect: false });
  onTestFinished(bus.close);
  return bus;
}

it('lets six processes set up a new server at the same moment', async () => {
  for (let round = 0; round < 5; round++) {
    const { url } = await newServer();
    const buses = await Promise.all(Array.from({ length: 6 }, () => connectTo(url)));
    for (const bus of buses) await appendNotes(bus, 'a');
    expect(await buses[0].log.lastSequence()).toBe(6);
  }
});

it.each([
  ['a password', ['--user', 'lab', '--pass', 'p@ss/w:rd'], 'lab:p%40ss%2Fw%3Ard'],
  ['a password with a bare percent sign', ['--user', 'lab', '--pass', '100%'], 'lab:100%'],
  ['a token', ['--auth', 'token'], 'token'],
])('logs in with %s from the URL', async (_, words, credentials) => {
  const { url } = await newServer(words);
  const bus = await connectTo(url.replace('//', `//${credentials}@`));
  expect(await bus.log.lastSequence()).toBe(0);
});

it('refuses a wrong password without repeating it', async () => {
  const { url } = await newServer(['--user', 'lab', '--pass', 'right']);
  const refusal = await connectTo(url.replace('//', '//lab:hunter2@')).catch((error) => error);
  expect(refusal).toMatchObject({ code: 'lab-unreachable' });
  expect(refusal.message).toMatch(/authorization/i);
  expect(refusal.message).not.toContain('hunter2');
});

it('takes an address without its scheme, with spaces around it', async () => {
  const { url } = await newServer();
  const bus = await connectTo(` ${url.replace('nats://', '')} `);
  expect(await bus.log.lastSequence()).toBe(0);
});

it.each(['', 'http://127.0.0.1:1', 'nats://', '127.0.0.1:port'])(
  'refuses %j as an address',
  async (url) => {
    await expect(connectTo(url)).rejects.toMatchObject({ code: 'bad-settings' });
  },
);

it('says so when the server is down', async () => {
  const server = await newServer();
  await server.crash();
  await expect(connectTo(server.url)).rejects.toMatchObject({ code: 'lab-unreachable' });
});

it('says how to turn JetStream on when it is off', async () => {
  const { url } = await newServer(['--jetstream=false']);
  await expect(connectTo(url)).rejects.toMatchObject({
    code: 'lab-unreachable',
    remedy: expect.stringContaining('--jetstream'),
  });
});

it('keeps events, blobs and the guard through a crash of the server', async () => {
  const { bus, server } = await startBus();
  const [first, second] = await appendNotes(bus, 'a', 2);
  const { digest } = await bus.blobs.put(Buffer.from('kept'));

  await server.restart();

  expect(await bus.log.append(history('a'), second, note())).toMatchObject({ number: 3 });
  expect(await bus.log.append(history('a'), first, note())).toBeUndefined();
  expect(await bus.log.read(history('a'))).toHaveLength(3);
  expect(Buffer.from(await bus.blobs.get(digest)).toString()).toBe('kept');
});

it('ends with its server when told not to reconnect, and can still be shut down', async () => {
  const { bus, server } = await startBus({ reconnect: false });
  const following = await bus.log.follow(history('a'), 0, () => undefined);
  const watching = await bus.liveStates.watch(undefined, () => undefined);

  await server.crash();
  await bus.closed;

  await expect(bus.log.read(history('a'))).rejects.toThrow(/closed/i);
  bus.activity.tell('a', 'Nobody hears this.');
  await Promise.all([following.stop(), watching.stop(), bus.close()]);
});

it('fails a read that the end of the connection cuts short, and gives no part of it', async () => {
  const { bus, anotherBus, outsider } = await startBus({ reconnect: false });
  await appendNotes(bus, 'a', 2500);
  const reader = await anotherBus();
  const { connection } = await outsider();
  connection.subscribe('$JS.API.CONSUMER.MSG.NEXT.>', { callback: () => void reader.close() });
  await connection.flush();

  await expect(reader.log.read(history('a'))).rejects.toThrow(/connection/i);
});

it('passes activity and notices, apart, to those who watch their replication', async () => {
  const { bus, anotherBus } = await startBus();
  const [lines, notices] = [[], []];
  bus.activity.listenForNotices('a', (notice) => notices.push(notice));
  bus.activity.listen('a', (line) => lines.push(line));
  // The reply shows that the server has also seen the subscription.
  await bus.log.lastSequence();

  const { activity } = await anotherBus();
  activity.notify('a', 'A file was set aside.');
  activity.tell('b', 'elsewhere');
  activity.tell('a', 'Fitting β\r\n');
  activity.tell('a', 'x'.repeat(2_000_000));

  await expect.poll(() => lines.length, PATIENTLY).toBe(2);
  expect(notices).toEqual(['A file was set aside.']);
  expect(lines[0]).toBe('Fitting β\r\n');
  expect(lines[1]).toBe(`${'x'.repeat(3999)}…`);
});
