import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import type { Digest, StoredBlob } from '@replab/contracts';

/** The SHA-256 and the length of content that may be too large to hold. */
export async function measure(chunks: AsyncIterable<Uint8Array>): Promise<StoredBlob> {
  const hash = createHash('sha256');
  let size = 0;
  for await (const chunk of chunks) {
    hash.update(chunk);
    size += chunk.length;
  }
  return { digest: hash.digest('hex'), size };
}

export async function digestOfFile(path: string, signal?: AbortSignal): Promise<Digest> {
  return (await measure(createReadStream(path, { signal, highWaterMark: 1024 * 1024 }))).digest;
}
