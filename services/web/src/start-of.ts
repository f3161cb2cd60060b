import type { Blobs, Digest } from '@replab/contracts';

/** A blob's first bytes. The rest is not fetched. */
export async function startOf(blobs: Blobs, digest: Digest, maxBytes: number): Promise<Uint8Array> {
  const chunks: Uint8Array[] = [];
  let length = 0;
  for await (const chunk of blobs.stream(digest)) {
    chunks.push(chunk);
    length += chunk.length;
    if (length >= maxBytes) break;
  }
  return Buffer.concat(chunks, Math.min(length, maxBytes));
}
