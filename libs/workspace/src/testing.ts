import { Refusal, type Blobs, type Digest, type StoredBlob } from '@replab/contracts';
import { digestOf } from './store.ts';

const CHUNK_BYTES = 64 * 1024;

/** Blobs for tests that need no log. */
export class MemoryBlobs implements Blobs {
  readonly contents = new Map<Digest, Uint8Array>();
  /** The digest of every `put`, in order and with repeats. */
  readonly uploads: Digest[] = [];

  async put(content: Uint8Array | AsyncIterable<Uint8Array>): Promise<StoredBlob> {
    const chunks = [];
    for await (const chunk of content instanceof Uint8Array ? [content] : content) {
      chunks.push(Buffer.from(chunk));
    }
    const bytes = new Uint8Array(Buffer.concat(chunks));
    const digest = digestOf(bytes);
    this.contents.set(digest, bytes);
    this.uploads.push(digest);
    return { digest, size: bytes.length };
  }

  get(digest: Digest): Promise<Uint8Array> {
    const bytes = this.contents.get(digest);
    if (bytes && digestOf(bytes) === digest) return Promise.resolve(bytes.slice());
    return Promise.reject(
      new Refusal('damaged-log', `The file ${digest} is missing or damaged.`, 'Store it again.'),
    );
  }

  async *stream(digest: Digest): AsyncIterable<Uint8Array> {
    const bytes = await this.get(digest);
    for (let start = 0; start < bytes.length; start += CHUNK_BYTES) {
      yield bytes.subarray(start, start + CHUNK_BYTES);
    }
  }
}
