import { createHash } from 'node:crypto';
import { jetstream, jetstreamManager } from '@nats-io/jetstream';
import { connect, headers } from '@nats-io/transport-node';
import { describe, expect, it, onTestFinished } from 'vitest';
import { appendNotes, history, note, PATIENTLY, startBus } from '../../../test/support/bus.ts';
import { startRelay } from '../../../test/support/relay.ts';
import { EventLog } from './event-log.ts';
import { seal } from './sealing.ts';

const A = history('a');
const digests = (events) => events.map(({ digest }) => digest);

describe('appending', () => {
  it('stores a CloudEvent that cites the SHA-256 of the bytes before it', async () => {
    const { bus, outsider } = await startBus();
    const first = await bus.log.append(A, undefined, note());
    await bus.log.append(A, first, note({ text: 'β = −0.0456 "雪"\n' }));

    const { streams } = await outsider();
    const [one, two] = await Promise.all(
      [1, 2].map((seq) => streams.getMessage('REPLAB_LOG', { seq })),
    );
    expect(one.json()).not.toHaveProperty('previous');
    expect(two.subject).toBe('replab.log.replication.a');
    expect(two.json()).toEqual({
      ...note({ text: 'β = −0.0456 "雪"\n' }),
      specversion: '1.0',
      id: expect.stringMatching(/^[0-9a-f-]{36}$/),
      subject: 'a',
      datacontenttype: 'application/json',
      number: 2,
      previous: createHash('sha256').update(one.data).digest('hex'),
    });
  });

  it('has exactly one winner in each of 50 races between five processes', async () => {
    const { bus, anotherBus } = await startBus();
    const racers = await Promise.all(Array.from({ length: 5 }, anotherBus));
    const winners = [];
    for (let race = 0; race < 50; race++) {
      const head = winners.at(-1);
      const results = await Promise.all(racers.map(({ log }) => log.append(A, head, note())));
      expect(results.filter(Boolean)).toHaveLength(1);
      winners.push(results.find(Boolean));
    }
    expect(digests(await bus.log.read(A))).toEqual(digests(winners));
  });

  it('is not held up by appends to another history', async () => {
    const { bus } = await startBus();
    const [head] = await appendNotes(bus, 'a');
    await appendNotes(bus, 'b', 3);
    expect(await bus.log.append(A, head, note())).toMatchObject({ number: 2, sequence: 5 });
  });

  it('takes an event just under a megabyte, and refuses one over it', async () => {
    const { bus } = await startBus();
    const [head] = await appendNotes(bus, 'a');
    await expect(bus.log.append(A, head, note('x'.repeat(1e6)))).rejects.toMatchObject({
      code: 'too-large',
    });
    const large = await bus.log.append(A, head, note('x'.repeat(999_000)));
    expect(digests(await bus.log.read(A, head))).toEqual([large.digest]);
    expect(digests(await bus.log.read(A))).toEqual([head.digest, large.digest]);
  });

  it.each(['', 'a.b', '*', '>', 'a b', 'a\r\nPUB x 0', 'é', 'x'.repeat(65)])(
    'refuses the name %j, which is not one token of a subject',
    async (name) => {
      const { bus } = await startBus();
      await expect(bus.log.append(history(name), undefined, note())).rejects.toMatchObject({
        code: 'bad-input',
      });
      expect(await bus.log.lastSequence()).toBe(0);
    },
  );
});

describe('appending over a link that loses a packet', () => {
  /** A log behind a relay, which drops the first packet in either direction that `isLost`. */
  async function lossyLog(url, isLost) {
    let losses = 0;
    const relay = await startRelay(url, (packet) => losses === 0 && isLost(packet) && ++losses > 0);
    const connection = await connect({ servers: relay.url });
    onTestFinished(() => connection.close());
    const client = jetstream(connection, { timeout: 2000 });
    return { log: new EventLog(client, await jetstreamManager(connection)), losses: () => losses };
  }
  const isAcknowledgement = (packet) => packet.includes('"stream":"REPLAB_LOG"');
  const isAppend = (packet) => packet.includes('PUB replab.log.');

  it.each([
    ['acknowledgement', isAcknowledgement],
    ['event', isAppend],
  ])('stores the event once and reports success when the %s is lost', async (_, isLost) => {
    const { bus, server } = await startBus();
    const [head] = await appendNotes(bus, 'a');
    const { log, losses } = await lossyLog(server.url, isLost);

    const stored = await log.append(A, head, note());

    expect(losses()).toBe(1);
    expect(stored).toMatchObject({ number: 2, sequence: 2 });
    expect(digests(await bus.log.read(A))).toEqual([head.digest, stored.digest]);
  });

  it('reports a conflict when a rival got in while the event was lost', async () => {
    const { bus, server } = await startBus();
    const { log, losses } = await lossyLog(server.url, isAppend);

    const appending = log.append(A, undefined, note());
    await expect.poll(losses, PATIENTLY).toBe(1);
    const rival = await appendNotes(bus, 'a');

    expect(await appending).toBeUndefined();
    expect(digests(await bus.log.read(A))).toEqual(digests(rival));
  });
});

describe('reading', () => {
  it('gives what follows any head, and nothing of other histories', async () => {
    const { bus } = await startBus();
    expect(await bus.log.read(A)).toEqual([]);
    const events = [];
    for (let turn = 0; turn < 4; turn++) {
      events.push(...(await appendNotes(bus, 'a')));
      await appendNotes(bus, 'b');
    }
    for (let known = 0; known <= events.length; known++) {
      const read = await bus.log.read(A, events[known - 1]);
      expect(digests(read)).toEqual(digests(events.slice(known)));
    }
  });

  it('gives a history longer than one batch, and leaves no consumer behind', async () => {
    const { bus, outsider } = await startBus();
    const events = await appendNotes(bus, 'a', 2100);
    expect(digests(await bus.log.read(A))).toEqual(digests(events));
    const { streams } = await outsider();
    expect((await streams.info('REPLAB_LOG')).state.consumer_count).toBe(0);
  });

  it('lists the histories of one kind, sorted', async () => {
    const { bus } = await startBus();
    expect(await bus.log.names('replication')).toEqual([]);
    await appendNotes(bus, 'b');
    await appendNotes(bus, 'a');
    await bus.log.append({ kind: 'keyring', name: 'human' }, undefined, note());
    expect(await bus.log.names('replication')).toEqual(['a', 'b']);
  });
});

describe('the hash chain', () => {
  const after = (link) => seal(note(), 'a', link).bytes;

  it.each([
    ['text that is no event', () => ['hello']],
    [
      'an event that cites the wrong digest',
      ([, two]) => [after({ ...two, digest: 'f'.repeat(64) })],
    ],
    ['an event with the wrong number', ([, two]) => [after({ ...two, number: 7 })]],
    ['an earlier event sent again', ([, two]) => [two.bytes]],
    ['a stray entry before a sound event', ([, two]) => ['hello', after(two)]],
  ])('shows %s to a new reader and to one that was up to date', async (_, entries) => {
    const { bus, outsider } = await startBus();
    const events = await appendNotes(bus, 'a', 2);
    const { client } = await outsider();
    for (const entry of entries(events)) await client.publish('replab.log.replication.a', entry);

    const damage = { code: 'damaged-log', message: expect.stringContaining('Entry 3 in') };
    await expect(bus.log.read(A)).rejects.toMatchObject(damage);
    await expect(bus.log.read(A, events[1])).rejects.toMatchObject(damage);
  });

  it('holds in a verbatim copy on another server, and breaks if a byte was altered', async () => {
    const events = await appendNotes((await startBus()).bus, 'a', 3);
    const { bus, outsider } = await startBus();
    const { client } = await outsider();
    for (const { bytes } of events) {
      await client.publish('replab.log.replication.a', bytes);
      const altered = Buffer.from(bytes).toString().replace('"index":1', '"index":9');
      await client.publish('replab.log.replication.b', altered);
    }
    expect(digests(await bus.log.read(A))).toEqual(digests(events));
    await expect(bus.log.read(history('b'))).rejects.toThrow('Entry 3 in the history of b');
  });

  it('cannot be cut: the server denies delete, purge and rollup', async () => {
    const { bus, outsider } = await startBus();
    const events = await appendNotes(bus, 'a', 2);
    const { client, streams } = await outsider();
    const rollup = headers();
    rollup.set('Nats-Rollup', 'sub');

    await expect(streams.deleteMessage('REPLAB_LOG', 1)).rejects.toThrow('not permitted');
    await expect(streams.purge('REPLAB_LOG')).rejects.toThrow('not permitted');
    await expect(
      client.publish('replab.log.replication.a', '', { headers: rollup }),
    ).rejects.toThrow('not permitted');
    expect(digests(await bus.log.read(A))).toEqual(digests(events));
  });
});

describe('following', () => {
  async function follow(bus, name, afterSequence) {
    const seen = [];
    const subscription = await bus.log.follow(history(name), afterSequence, (name, sequence) =>
      seen.push(`${name}@${sequence}`),
    );
    return { seen, subscription };
  }

  it('tells of past and new events after a sequence, for all histories or for one', async () => {
    const { bus } = await startBus();
    for (const name of ['a', 'b', 'a']) await appendNotes(bus, name);
    const all = await follow(bus, undefined, 1);
    const one = await follow(bus, 'b', 0);
    const fromNow = await follow(bus, undefined, await bus.log.lastSequence());
    await bus.log.append({ kind: 'keyring', name: 'human' }, undefined, note());
    await appendNotes(bus, 'b');

    await expect.poll(() => all.seen, PATIENTLY).toEqual(['b@2', 'a@3', 'b@5']);
    await expect.poll(() => one.seen, PATIENTLY).toEqual(['b@2', 'b@5']);
    await expect.poll(() => fromNow.seen, PATIENTLY).toEqual(['b@5']);
  });

  it('tells nothing once stopped', async () => {
    const { bus } = await startBus();
    const stopped = await follow(bus, 'a', 0);
    const going = await follow(bus, 'a', 0);
    await stopped.subscription.stop();
    await appendNotes(bus, 'a');
    await expect.poll(() => going.seen, PATIENTLY).toEqual(['a@1']);
    expect(stopped.seen).toEqual([]);
  });

  it('goes on where it was after the server crashes and comes back', async () => {
    const { bus, server, anotherBus } = await startBus();
    const { seen } = await follow(bus, undefined, 0);
    await appendNotes(bus, 'a');
    await expect.poll(() => seen, PATIENTLY).toEqual(['a@1']);

    await server.restart();
    await appendNotes(await anotherBus(), 'a');

    await expect.poll(() => seen, PATIENTLY).toEqual(['a@1', 'a@2']);
  });
});
