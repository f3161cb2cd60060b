import { posix } from 'node:path';
import {
  applyChanges,
  sameEntry,
  type Blobs,
  type Digest,
  type Tree,
  type TreeChanges,
  type TreeEntry,
} from '@replab/contracts';
import { LARGE_FILE_BYTES } from './limits.ts';
import { getTree, putFile, putTree } from './store.ts';
import { MAX_BUFFERED_BYTES } from './transfer.ts';

const ATTRIBUTES = '.gitattributes';
const HEADING = '\n# Added by replab: its large files are in Git LFS, and no other has a filter.\n';
const IN_LFS = 'filter=lfs diff=lfs merge=lfs -text -ident -working-tree-encoding';
/** git passes over a longer line. */
const MAX_LINE_BYTES = 2047;
/** git and git-lfs read these as they are committed. */
const READ_BY_GIT = /(^|\/)\.(git(attributes|ignore|modules)|lfsconfig)$/i;

/**
 * Stores the tree of the next commit, which also fixes how git holds each file. A file that did not
 * change is held as before, so one that an earlier release committed whole stays whole.
 */
export async function commitTree(
  blobs: Blobs,
  beforeDigest: Digest | undefined,
  changes: TreeChanges,
): Promise<Digest> {
  const before: Tree = beforeDigest ? await getTree(blobs, beforeDigest) : new Map();
  const tree = new Map(applyChanges(before, changes));
  for (const [path, entry] of changes) {
    const old = before.get(path);
    if (entry) tree.set(path, old && sameEntry(old, entry) ? old : heldAnew(path, entry));
  }

  const pointers = [...tree.keys()].filter((path) => tree.get(path)?.pointer).sort();
  if (pointers.length > 0 && !tree.has(ATTRIBUTES)) tree.set(ATTRIBUTES, await putFile(blobs, ''));
  for (const [path, entry] of tree) {
    if (posix.basename(path).toLowerCase() !== ATTRIBUTES || entry.mode === 'symlink') continue;
    tree.set(path, { ...entry, appended: await linesToAppend(blobs, path, entry, pointers) });
  }
  return putTree(blobs, tree);
}

function heldAnew(path: string, { mode, digest, size }: TreeEntry): TreeEntry {
  const isPointer =
    size >= LARGE_FILE_BYTES &&
    !READ_BY_GIT.test(path) &&
    Buffer.byteLength(lineFor(path)) <= MAX_LINE_BYTES;
  return isPointer ? { mode, digest, size, pointer: true } : { mode, digest, size };
}

/**
 * In a clone the deepest .gitattributes decides, and within it the last line. So the lab needs the
 * last word in each one that lies above a pointer or may name a filter.
 */
async function linesToAppend(
  blobs: Blobs,
  path: string,
  { digest, size }: TreeEntry,
  pointers: readonly string[],
): Promise<string | undefined> {
  const folder = path.slice(0, -ATTRIBUTES.length);
  const lines = pointers
    .filter((pointer) => pointer.startsWith(folder))
    .map((pointer) => lineFor(pointer.slice(folder.length)));
  const isHarmless =
    lines.length === 0 &&
    size <= MAX_BUFFERED_BYTES &&
    !Buffer.from(await blobs.get(digest)).includes('filter');
  return isHarmless ? undefined : `${HEADING}* -filter\n${lines.join('')}`;
}

/** Wildcards are escaped for the pattern, and the pattern is then quoted as a string in C. */
function lineFor(path: string): string {
  const pattern = `/${path.replace(/[*?[\]]/g, '\\$&')}`;
  const word = /[ "]/.test(pattern) ? `"${pattern.replace(/["\\]/g, '\\$&')}"` : pattern;
  return `${word} ${IN_LFS}\n`;
}
