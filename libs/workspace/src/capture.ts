import { createHash } from 'node:crypto';
import { join, posix } from 'node:path';
import {
  applyChanges,
  encodeText,
  isRefusal,
  isWithin,
  oneLine,
  parentsOf,
  plural,
  sameEntry,
  type Blobs,
  type PathProblem,
  type StoredBlob,
  type Tree,
  type TreeEntry,
} from '@replab/contracts';
import { checkTreeSize, MAX_DROPPED_LISTED } from './limits.ts';
import { bytesOf, chunksOf, openRegular } from './read-untrusted.ts';
import { digestOf } from './store.ts';
import { Survey, TOP, UNREADABLE, type Found } from './survey.ts';
import { forEachBounded, MAX_BUFFERED_BYTES } from './transfer.ts';

export interface CaptureOptions {
  /** What the folder held to begin with. */
  readonly base?: Tree | undefined;
  /** Gives a reason to drop a change at that path, or undefined to keep it. */
  readonly accept?: ((path: string) => string | undefined) | undefined;
  /** Look only at these relative files or folders; the rest of `base` stays as it is. */
  readonly only?: readonly string[] | undefined;
  /** Relative files or folders that are neither looked into nor reported. */
  readonly ignore?: readonly string[] | undefined;
}

export interface Capture {
  readonly tree: Tree;
  /** Sorted by path. Past `MAX_DROPPED_LISTED`, one last entry counts the rest. */
  readonly dropped: PathProblem[];
}

/**
 * `base` with the accepted changes of a folder that nothing writes to any more. What cannot be
 * seen or kept is never taken for a deletion.
 */
export async function capture(
  blobs: Blobs,
  folder: string,
  options: CaptureOptions = {},
): Promise<Capture> {
  const { base = new Map<string, TreeEntry>(), accept = () => undefined, only = [TOP] } = options;
  const scope = outermost(only);
  // Whoever may not remove a file must not be refused because it is there.
  const counts = (path: string) => accept(path) === undefined;
  const { found, skipped } = await Survey.of(folder, [...scope], new Set(options.ignore), counts);
  const dropped = new Map(skipped);
  const changes = new Map<string, TreeEntry | null>();

  // Files whose removal was refused, and their folders, which a new file must not displace.
  const guarded = new Set<string>();
  const unseen = [...base].filter(([path]) => !found.has(path));
  for (const [path] of unseen) {
    const removed = isWithin(path, scope) && !isWithin(path, skipped);
    const reason = accept(path);
    if (reason !== undefined) guarded.add(path);
    if (removed && reason === undefined) changes.set(path, null);
    else if (removed) dropped.set(path, reason ?? null);
  }
  const guardedFolders = new Set([...guarded].flatMap(parentsOf));
  const objectionTo = (path: string): string | undefined =>
    accept(path) ??
    (guardedFolders.has(path) || isWithin(path, guarded)
      ? 'it would displace a file that must stay'
      : undefined);

  const staying = unseen.filter(([path]) => !changes.has(path));
  const all = [...staying, ...found].flatMap(([path, file]) => (counts(path) ? file : []));
  checkTreeSize(
    all.length,
    all.reduce((bytes, { size }) => bytes + size, 0),
  );

  const stored = new Set([...base.values()].map(({ digest }) => digest));
  await forEachBounded(found, async ([path, file]) => {
    const entry = await identify(join(folder, path), file);
    if (entry && sameEntry(entry, base.get(path))) return;
    const objection = objectionTo(path);
    if (!entry || objection !== undefined) {
      dropped.set(path, objection ?? UNREADABLE);
      return;
    }
    try {
      const { digest, size } = stored.has(entry.digest)
        ? entry
        : await upload(blobs, join(folder, path), entry);
      stored.add(digest);
      changes.set(path, { mode: entry.mode, digest, size });
    } catch (error) {
      if (!isRefusal(error, 'holds-secret')) throw error;
      dropped.set(path, error.message);
    }
  });

  const tree = new Map([...applyChanges(base, changes)].sort(byPath));
  return { tree, dropped: listOf(dropped) };
}

/** A file's entry, with its bytes if they are few. */
type Identified = TreeEntry & { readonly bytes?: Uint8Array };

async function identify(path: string, found: Found): Promise<Identified | undefined> {
  const { mode, size } = found;
  const holding = (bytes: Uint8Array) => ({
    mode,
    digest: digestOf(bytes),
    size: bytes.length,
    bytes,
  });
  if (found.mode === 'symlink') return holding(encodeText(found.target));
  const file = await openRegular(path);
  if (!file) return undefined;
  try {
    if (size <= MAX_BUFFERED_BYTES) return holding(await bytesOf(file, size));
    const hash = createHash('sha256');
    for await (const chunk of chunksOf(file, size)) hash.update(chunk);
    return { mode, digest: hash.digest('hex'), size };
  } finally {
    await file.close();
  }
}

async function upload(blobs: Blobs, path: string, entry: Identified): Promise<StoredBlob> {
  if (entry.bytes) return blobs.put(entry.bytes);
  const file = await openRegular(path);
  if (!file) throw new Error(`${oneLine(path)} went away while it was being stored.`);
  try {
    return await blobs.put(chunksOf(file, entry.size));
  } finally {
    await file.close();
  }
}

/** The paths in their plain spelling, without those that lie under another. */
function outermost(paths: readonly string[]): Set<string> {
  const plain = new Set(paths.map((path) => posix.normalize(path).replace(/(?<=.)\/$/, '')));
  if (plain.has(TOP)) return new Set([TOP]);
  return new Set([...plain].filter((path) => !parentsOf(path).some((p) => plain.has(p))));
}

function listOf(reasons: ReadonlyMap<string, string | null>): PathProblem[] {
  const problems = [...reasons]
    .sort(byPath)
    .flatMap(([path, reason]) => (reason === null ? [] : [{ path: oneLine(path), reason }]));
  const hidden = problems.length - MAX_DROPPED_LISTED;
  if (hidden <= 0) return problems;
  const count = { path: '…', reason: `and ${plural(hidden, 'more path')}` };
  return [...problems.slice(0, MAX_DROPPED_LISTED), count];
}

function byPath([a]: readonly [string, unknown], [b]: readonly [string, unknown]): number {
  return a < b ? -1 : 1;
}
