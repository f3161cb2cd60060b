import { createHash, randomBytes } from 'node:crypto';
import { expect, it } from 'vitest';
import { startBus } from '../../../test/support/bus.ts';

const CHUNK = 512 * 1024;
const sha256 = (bytes) => createHash('sha256').update(bytes).digest('hex');

async function* inPieces(bytes, size) {
  for (let offset = 0; offset < bytes.length; offset += size) {
    yield bytes.subarray(offset, offset + size);
  }
}

async function startBlobs() {
  const { bus, anotherBus, outsider } = await startBus();
  const { client, streams } = await outsider();
  const messages = async () => (await streams.info('REPLAB_BLOBS')).state.messages;
  return { blobs: bus.blobs, anotherBus, client, streams, messages };
}

it.each([0, 1, CHUNK - 1, CHUNK, CHUNK + 1, 2 * CHUNK, 20 * CHUNK + 7])(
  'stores %i bytes under their SHA-256, whether they come whole or in pieces',
  async (size) => {
    const { blobs } = await startBlobs();
    const bytes = randomBytes(size);
    const stored = { digest: sha256(bytes), size };
    expect(await blobs.put(inPieces(bytes, 70_001))).toEqual(stored);
    expect(bytes.equals(await blobs.get(stored.digest))).toBe(true);
    expect(await blobs.put(bytes)).toEqual(stored);
  },
);

it('stores a chunk that repeats only once', async () => {
  const { blobs, messages } = await startBlobs();
  const zeros = Buffer.alloc(5 * CHUNK);
  const { digest } = await blobs.put(zeros);
  expect(await messages()).toBe(2);
  expect(zeros.equals(await blobs.get(digest))).toBe(true);
});

it('writes content once, however many processes put it at the same moment', async () => {
  const { blobs, anotherBus, messages } = await startBlobs();
  const bytes = randomBytes(2 * CHUNK + 1);
  const buses = await Promise.all(Array.from({ length: 4 }, anotherBus));
  await Promise.all(buses.map((bus) => bus.blobs.put(bytes)));
  await blobs.put(bytes);
  expect(await messages()).toBe(4);
  expect(bytes.equals(await blobs.get(sha256(bytes)))).toBe(true);
});

it('holds no blob whose source failed half way, and takes it whole later', async () => {
  const { blobs } = await startBlobs();
  const bytes = randomBytes(3 * CHUNK);
  async function* failing() {
    yield bytes.subarray(0, 2 * CHUNK);
    throw new Error('The disk failed.');
  }
  await expect(blobs.put(failing())).rejects.toThrow('The disk failed.');
  await expect(blobs.get(sha256(bytes))).rejects.toThrow('is missing');
  await blobs.put(bytes);
  expect(bytes.equals(await blobs.get(sha256(bytes)))).toBe(true);
});

it.each([
  ['a small blob', 100],
  ['one chunk of a large blob', 3 * CHUNK],
])('notices that %s was replaced', async (_, size) => {
  const { blobs, anotherBus, client } = await startBlobs();
  const bytes = randomBytes(size);
  const { digest } = await (await anotherBus()).blobs.put(bytes);
  await client.publish(`replab.blob.${sha256(bytes.subarray(0, CHUNK))}`, 'other bytes');
  await expect(blobs.get(digest)).rejects.toMatchObject({
    code: 'damaged-log',
    message: `The stored file ${digest} does not match its digest.`,
  });
});

it('keeps small blobs at hand, as they were when it stored or read them', async () => {
  const { blobs, anotherBus, streams } = await startBlobs();
  const bytes = Buffer.from('A plan.');
  const { digest } = await blobs.put(bytes);
  const reader = (await anotherBus()).blobs;
  for (const given of [bytes, await reader.get(digest)]) given.fill(0);
  await streams.purge('REPLAB_BLOBS');
  for (const store of [blobs, reader]) expect(String(await store.get(digest))).toBe('A plan.');
});

it('notices a missing chunk, and is mended when the content is put again', async () => {
  const { blobs, streams } = await startBlobs();
  const bytes = randomBytes(2 * CHUNK);
  const { digest } = await blobs.put(bytes);
  await streams.purge('REPLAB_BLOBS', { filter: `replab.blob.${sha256(bytes.subarray(CHUNK))}` });
  await expect(blobs.get(digest)).rejects.toMatchObject({ code: 'damaged-log' });
  await blobs.put(bytes);
  expect(bytes.equals(await blobs.get(digest))).toBe(true);
});

it('lets nobody delete a stored message', async () => {
  const { blobs, streams } = await startBlobs();
  await blobs.put(Buffer.from('kept'));
  await expect(streams.deleteMessage('REPLAB_BLOBS', 1)).rejects.toThrow('not permitted');
});

it('does not take a wildcard for a digest', async () => {
  const { blobs } = await startBlobs();
  await blobs.put(Buffer.from('kept'));
  await expect(blobs.stream('*')[Symbol.asyncIterator]().next()).rejects.toThrow('pattern');
});
