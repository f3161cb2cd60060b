import { createHash } from 'node:crypto';
import { setTimeout } from 'node:timers/promises';
import { JetStreamApiCodes, type JetStreamClient, type JetStreamManager } from '@nats-io/jetstream';
import { headers } from '@nats-io/transport-node';
import { Digest, formatBytes, Refusal, type Blobs, type StoredBlob } from '@replab/contracts';
import { LRUCache } from 'lru-cache';
import { pMapIterable } from 'p-map';
import { hasCode } from './consumers.ts';
import { sha256 } from './sealing.ts';
import { storedMessage } from './stored-message.ts';
import { BLOB_PREFIX, BLOB_STREAM, isConflict } from './streams.ts';

const CHUNK_BYTES = 512 * 1024;
const DIGEST_BYTES = 32;
/** The list of a blob's chunks is one message. */
const MAX_BLOB_BYTES = (CHUNK_BYTES / DIGEST_BYTES) * CHUNK_BYTES;
/** Marks a message that lists a blob's chunks rather than holding its bytes. */
export const CHUNKED_HEADER = 'Replab-Chunked';
const WRITE_TIMEOUT_MS = 30_000;
const RETRY_MS = 20;
/** Enough chunks under way to keep both ends busy, and few enough to hold for many blobs at once. */
const PIPELINED = { concurrency: 4 };
/** Each turn reads the same plan, reports and state file. Sizes are in bytes. */
const RECENT = { max: 1024, maxSize: 4 * 1024 * 1024, maxEntrySize: 64 * 1024 };

/**
 * Each blob is one message under its SHA-256. A large one is cut into chunks, which are blobs
 * themselves, and its own message lists them and is written last: so a blob exists whole or not
 * at all. JetStream's object store is not used, because putting a name again destroys what it held.
 */
export class BlobStore implements Blobs {
  /** Small blobs that were read or written whole, and so match their digests. */
  private readonly recent = new LRUCache<Digest, Uint8Array>(RECENT);

  constructor(
    private readonly client: JetStreamClient,
    private readonly manager: JetStreamManager,
  ) {}

  async put(content: Uint8Array | AsyncIterable<Uint8Array>): Promise<StoredBlob> {
    const whole = createHash('sha256');
    let size = 0;
    async function* chunks() {
      for await (const chunk of inChunks(content instanceof Uint8Array ? [content] : content)) {
        size += chunk.length;
        if (size > MAX_BLOB_BYTES) {
          const limit = formatBytes(MAX_BLOB_BYTES);
          throw new Refusal('too-large', `The log cannot hold a file over ${limit}.`, 'Split it.');
        }
        whole.update(chunk);
        yield chunk;
      }
    }
    const write = async (chunk: Uint8Array) => {
      const digest = sha256(chunk);
      await writeOnce(this.client, this.manager, digest, chunk, false);
      this.remember(digest, chunk);
      return digest;
    };
    const digests: Digest[] = [];
    for await (const digest of pMapIterable(chunks(), write, PIPELINED)) digests.push(digest);
    const digest = whole.digest('hex');
    if (digests.length > 1)
      await writeOnce(
        this.client,
        this.manager,
        digest,
        Buffer.from(digests.join(''), 'hex'),
        true,
      );
    return { digest, size };
  }

  async get(digest: Digest): Promise<Uint8Array> {
    const chunks: Uint8Array[] = [];
    for await (const chunk of this.stream(digest)) chunks.push(chunk);
    return Buffer.concat(chunks);
  }

  async *stream(digest: Digest): AsyncIterable<Uint8Array> {
    const known = this.recent.get(digest);
    if (known) {
      yield known;
      return;
    }
    const whole = createHash('sha256');
    let only: Uint8Array | null | undefined;
    for await (const chunk of this.chunksOf(digest)) {
      whole.update(chunk);
      only = only === undefined ? chunk : null;
      yield chunk;
    }
    if (whole.digest('hex') !== digest) throw damaged(digest, 'does not match its digest');
    if (only) this.remember(digest, only);
  }

  private remember(digest: Digest, bytes: Uint8Array): void {
    if (bytes.length > RECENT.maxEntrySize) return;
    // A copy, since the bytes may be a view of a larger buffer, or be used again by their owner.
    this.recent.set(digest, Buffer.copyBytesFrom(bytes), { size: bytes.length + 1 });
  }

  private async *chunksOf(digest: Digest): AsyncIterable<Uint8Array> {
    const { data, header } = await this.message(digest);
    if (!header.has(CHUNKED_HEADER)) {
      yield data;
      return;
    }
    const digests =
      Buffer.from(data)
        .toString('hex')
        .match(/.{1,64}/g) ?? [];
    yield* pMapIterable(digests, async (chunk) => (await this.message(chunk)).data, PIPELINED);
  }

  private async message(digest: Digest) {
    const last_by_subj = subjectOf(digest);
    const message = await storedMessage(this.manager, BLOB_STREAM, { last_by_subj });
    if (!message) throw damaged(digest, 'is missing');
    return message;
  }
}

/** Resolves once the server has that message, from this writer or another. */
export async function writeOnce(
  client: JetStreamClient,
  manager: JetStreamManager,
  digest: Digest,
  bytes: Uint8Array,
  chunked: boolean,
): Promise<void> {
  const marks = headers();
  if (chunked) marks.set(CHUNKED_HEADER, 'true');
  const options = {
    headers: marks,
    expect: { lastSubjectSequence: 0 },
    timeout: WRITE_TIMEOUT_MS,
  };
  const last_by_subj = `${BLOB_PREFIX}.${digest}`;
  const deadline = Date.now() + WRITE_TIMEOUT_MS;
  while (true) {
    try {
      await client.publish(last_by_subj, bytes, options);
      return;
    } catch (error) {
      if (hasCode(error, JetStreamApiCodes.StreamWrongLastSequence)) return;
      if (!isConflict(error) || Date.now() > deadline) throw error;
      // With replicas, the write that won may still be on its way, and may yet fail.
      if (await storedMessage(manager, BLOB_STREAM, { last_by_subj })) return;
      await setTimeout(RETRY_MS);
    }
  }
}

/** Whole chunks and then the rest. Empty content gives one empty chunk. */
async function* inChunks(pieces: Iterable<Uint8Array> | AsyncIterable<Uint8Array>) {
  let held: Uint8Array[] = [];
  let heldBytes = 0;
  let isEmpty = true;
  for await (const piece of pieces) {
    held.push(piece);
    heldBytes += piece.length;
    if (heldBytes < CHUNK_BYTES) continue;
    let rest = held.length === 1 ? piece : Buffer.concat(held);
    for (; rest.length >= CHUNK_BYTES; rest = rest.subarray(CHUNK_BYTES)) {
      yield rest.subarray(0, CHUNK_BYTES);
    }
    held = rest.length > 0 ? [rest] : [];
    isEmpty = false;
    heldBytes = rest.length;
  }
  if (heldBytes > 0 || isEmpty) yield Buffer.concat(held);
}

function subjectOf(digest: Digest): string {
  return `${BLOB_PREFIX}.${Digest.parse(digest)}`;
}

function damaged(digest: Digest, flaw: string): Refusal {
  return new Refusal(
    'damaged-log',
    `The stored file ${digest} ${flaw}.`,
    "Restore the lab's data from a backup.",
  );
}
