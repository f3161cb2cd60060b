import {
  encodeText,
  type Blobs,
  type Digest,
  type StoredBlob,
  type Tree,
  type TreeEntry,
} from '@replab/contracts';
import { measure } from './hashing.ts';
import { bytesOf, chunksOf, openRegular } from './read-untrusted.ts';
import { digestOf } from './store.ts';
import type { Found } from './survey.ts';
import { MAX_BUFFERED_BYTES } from './transfer.ts';

type Content = Uint8Array | AsyncIterable<Uint8Array>;

/** Stores the files of one capture, and sends nothing that `base` or an earlier one holds. */
export class Intake {
  private readonly digests = new Set<Digest>();
  private readonly sizes = new Set<number>();

  constructor(
    private readonly blobs: Blobs,
    base: Tree,
  ) {
    for (const entry of base.values()) this.note(entry);
  }

  /** Undefined if the file cannot be read. */
  async store(path: string, found: Found): Promise<TreeEntry | undefined> {
    // A large file of a new size is new, which takes no reading to find out.
    if (found.size > MAX_BUFFERED_BYTES && this.sizes.has(found.size)) {
      const entry = await identify(path, found);
      if (!entry || this.digests.has(entry.digest)) return entry;
    }
    return read(path, found, async (content) => {
      const known = content instanceof Uint8Array ? await hash(content) : undefined;
      if (known && this.digests.has(known.digest)) return known;
      return this.note(await this.blobs.put(content));
    });
  }

  private note(blob: StoredBlob): StoredBlob {
    this.digests.add(blob.digest);
    this.sizes.add(blob.size);
    return blob;
  }
}

/** A file's entry, with nothing stored. Undefined if it cannot be read. */
export function identify(path: string, found: Found): Promise<TreeEntry | undefined> {
  return read(path, found, hash);
}

/** Blobs that store nothing new, for a capture that is only after digests. */
export function hashOnly(blobs: Blobs): Blobs {
  return {
    put: hash,
    get: (digest) => blobs.get(digest),
    stream: (digest) => blobs.stream(digest),
  };
}

async function read(
  path: string,
  found: Found,
  use: (content: Content) => Promise<StoredBlob>,
): Promise<TreeEntry | undefined> {
  const entryOf = ({ digest, size }: StoredBlob) => ({ mode: found.mode, digest, size });
  if (found.mode === 'symlink') return entryOf(await use(encodeText(found.target)));
  const file = await openRegular(path);
  if (!file) return undefined;
  try {
    const { size } = found;
    return entryOf(
      await use(size > MAX_BUFFERED_BYTES ? chunksOf(file, size) : await bytesOf(file, size)),
    );
  } finally {
    await file.close();
  }
}

async function hash(content: Content): Promise<StoredBlob> {
  if (content instanceof Uint8Array) return { digest: digestOf(content), size: content.length };
  return measure(content);
}
