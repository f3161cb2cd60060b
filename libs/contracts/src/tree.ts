import { z } from 'zod';
import { Digest, type StoredBlob } from './blobs.ts';
import { safeParse } from './parse.ts';
import { Refusal } from './refusal.ts';
import { encodeText } from './text.ts';

const FileMode = z.enum(['file', 'executable', 'symlink']);
export type FileMode = z.infer<typeof FileMode>;

/** A symlink's blob holds its target. The optional members concern a commit's copy in git alone. */
export interface TreeEntry extends StoredBlob {
  readonly mode: FileMode;
  /** git holds a Git LFS pointer in place of the bytes. */
  readonly pointer?: true | undefined;
  /** git holds this text after the bytes: the lab's own lines in a .gitattributes. */
  readonly appended?: string | undefined;
}

/** A folder's files by their relative, slash-separated paths. */
export type Tree = ReadonlyMap<string, TreeEntry>;

const MAX_PATH_BYTES = 1024;
const MAX_NAME_BYTES = 255;
/** Most paths are of this kind, which can break none of the rules but that of length. */
const PLAIN_PATH = /^\w[\w.-]*(\/\w[\w.-]*)*$/;

/** Whether a path stays inside its folder, clear of git's own, and can be written anywhere. */
export function isTreePath(path: string): boolean {
  if (path.length <= MAX_NAME_BYTES && PLAIN_PATH.test(path)) return true;
  return (
    fitsIn(path, MAX_PATH_BYTES) &&
    !/[\p{Cc}\p{Cs}\uFFFD\\]/u.test(path) &&
    path.split('/').every(
      (name) =>
        !/^\.{0,2}$/.test(name) &&
        // Windows and macOS take each of these spellings for ".git".
        !/^(\.git|git~1)[. ]*(:.*)?$/i.test(name.replace(/\p{Cf}/gu, '')) &&
        fitsIn(name, MAX_NAME_BYTES),
    )
  );
}

/** A code unit takes three bytes at most, so few paths need to be encoded. */
function fitsIn(text: string, maxBytes: number): boolean {
  return text.length * 3 <= maxBytes || encodeText(text).length <= maxBytes;
}

const Manifest = z.object({
  files: z.array(
    z.object({
      path: z.string().refine(isTreePath),
      mode: FileMode,
      digest: Digest,
      size: z.number().int().nonnegative(),
      pointer: z.literal(true).optional(),
      appended: z.string().optional(),
    }),
  ),
});

/** The stored form of a tree. Equal trees give equal bytes, and so one digest. */
export function encodeTree(tree: Tree): Uint8Array {
  const files = [...tree]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([path, { mode, digest, size, pointer, appended }]) => {
      return { path, mode, digest, size, pointer, appended };
    });
  return encodeText(JSON.stringify({ files }));
}

export function decodeTree(bytes: Uint8Array): Tree {
  try {
    const { data, error } = safeParse(Manifest, JSON.parse(new TextDecoder().decode(bytes)));
    if (error) throw error;
    const { files } = data;
    const tree = new Map(files.map(({ path, ...entry }) => [path, entry]));
    const clash = files.find(({ path }) => parentsOf(path).some((parent) => tree.has(parent)));
    if (clash) throw new Error(`${clash.path} lies under a file`);
    return tree;
  } catch (cause) {
    throw new Refusal(
      'damaged-log',
      'The log cites a file list that is not valid.',
      "Restore the lab's data from a backup.",
      { cause },
    );
  }
}

/** "a/b/c" gives "a" and "a/b". */
export function parentsOf(path: string): string[] {
  const parents = [];
  for (let slash = path.indexOf('/'); slash !== -1; slash = path.indexOf('/', slash + 1)) {
    parents.push(path.slice(0, slash));
  }
  return parents;
}

/** Whether a path is one of those places, or lies under one. "." is the top. */
export function isWithin(path: string, places: { has(path: string): boolean }): boolean {
  return ['.', ...parentsOf(path), path].some((place) => places.has(place));
}

/** The changes that turn one tree into another. */
export function changesBetween(before: Tree, after: Tree): TreeChanges {
  return new Map(changedPaths(before, after).map((path) => [path, after.get(path) ?? null]));
}

/** Whether two entries are the same file, however git holds it. */
export function sameEntry(a: TreeEntry | undefined, b: TreeEntry | undefined): boolean {
  return a?.digest === b?.digest && a?.mode === b?.mode;
}

/** The paths that were added, changed or removed between two trees, sorted. */
export function changedPaths(before: Tree, after: Tree): string[] {
  return [...new Set([...before.keys(), ...after.keys()])]
    .filter((path) => !sameEntry(before.get(path), after.get(path)))
    .sort();
}

/** Files to put into a tree; null removes one. */
export type TreeChanges = ReadonlyMap<string, TreeEntry | null>;

/** A new file displaces whatever stood in its way: a folder at its path, or a file above it. */
export function applyChanges(tree: Tree, changes: TreeChanges): Tree {
  const added = new Set([...changes].flatMap(([path, entry]) => (entry ? [path] : [])));
  const folders = new Set([...added].flatMap(parentsOf));
  const result = new Map(
    [...tree].filter(
      ([path]) => !folders.has(path) && !parentsOf(path).some((parent) => added.has(parent)),
    ),
  );
  for (const [path, entry] of changes) {
    if (entry) result.set(path, entry);
    else result.delete(path);
  }
  return result;
}
