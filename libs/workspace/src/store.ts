import { createHash } from 'node:crypto';
import {
  decodeTree,
  encodeText,
  encodeTree,
  formatBytes,
  oneLine,
  Refusal,
  type Blobs,
  type Digest,
  type FileMode,
  type Tree,
  type TreeEntry,
} from '@replab/contracts';
import { LRUCache } from 'lru-cache';
import { MAX_TREE_FILES } from './limits.ts';

/** A session asks for the same few trees again and again, and a large one is slow to check. */
const recentTrees = new WeakMap<Blobs, LRUCache<Digest, Tree>>();

export function digestOf(bytes: Uint8Array): Digest {
  return createHash('sha256').update(bytes).digest('hex');
}

export async function putTree(blobs: Blobs, tree: Tree): Promise<Digest> {
  const bytes = encodeTree(tree);
  // The log is never rewritten, so a file list that cannot be read back must not enter it.
  try {
    decodeTree(bytes);
  } catch (cause) {
    throw new Error('A tree with an invalid path, or a file under a file, cannot be stored.', {
      cause,
    });
  }
  return (await blobs.put(bytes)).digest;
}

export async function getTree(blobs: Blobs, digest: Digest): Promise<Tree> {
  const recent =
    recentTrees.get(blobs) ??
    new LRUCache<Digest, Tree>({
      max: 4,
      maxSize: 2 * MAX_TREE_FILES,
      sizeCalculation: ({ size }) => size + 1,
    });
  recentTrees.set(blobs, recent);
  const tree = recent.get(digest) ?? decodeTree(await blobs.get(digest));
  recent.set(digest, tree);
  return tree;
}

export async function putFile(
  blobs: Blobs,
  content: Uint8Array | string,
  mode: FileMode = 'file',
): Promise<TreeEntry> {
  const { digest, size } = await blobs.put(
    typeof content === 'string' ? encodeText(content) : content,
  );
  return { mode, digest, size };
}

/** A file's bytes, or undefined when the tree has nothing at that path, or only a symlink. */
export async function readFile(
  blobs: Blobs,
  tree: Tree,
  path: string,
  maxBytes = Infinity,
): Promise<Uint8Array | undefined> {
  const entry = tree.get(path);
  if (!entry || entry.mode === 'symlink') return undefined;
  if (entry.size > maxBytes) throw fileTooLarge(path, entry.size, maxBytes);
  return blobs.get(entry.digest);
}

export function fileTooLarge(path: string, size: number, maxBytes: number): Refusal {
  return new Refusal(
    'too-large',
    `${oneLine(path)} is ${formatBytes(size)}, over the limit of ${formatBytes(maxBytes)}.`,
    'Make it smaller.',
  );
}
