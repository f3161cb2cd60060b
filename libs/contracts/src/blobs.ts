import { z } from 'zod';

/** A SHA-256 in lower-case hexadecimal. */
export const Digest = z.string().regex(/^[0-9a-f]{64}$/);
export type Digest = z.infer<typeof Digest>;

export interface StoredBlob {
  readonly digest: Digest;
  readonly size: number;
}

/** Content-addressed storage: written once, hashed on every read. */
export interface Blobs {
  put(content: Uint8Array | AsyncIterable<Uint8Array>): Promise<StoredBlob>;
  get(digest: Digest): Promise<Uint8Array>;
  /** For content too large to hold. It throws before it ends if the content is damaged. */
  stream(digest: Digest): AsyncIterable<Uint8Array>;
}
