import { join, posix } from 'node:path';
import {
  applyChanges,
  isRefusal,
  isWithin,
  oneLine,
  parentsOf,
  plural,
  sameEntry,
  type Blobs,
  type PathProblem,
  type Tree,
  type TreeEntry,
} from '@replab/contracts';
import { isResult } from './exclusions.ts';
import { Gitignores } from './gitignores.ts';
import { identify, Intake } from './intake.ts';
import { checkTreeSize, MAX_DROPPED_LISTED } from './limits.ts';
import type { Stamp } from './stamps.ts';
import { Survey, TOP, UNREADABLE, type Found } from './survey.ts';
import { forEachFile } from './transfer.ts';

export interface CaptureOptions {
  /** What the folder held to begin with. */
  readonly base?: Tree | undefined;
  /** Gives a reason to drop a change at that path, or undefined to keep it. */
  readonly accept?: ((path: string) => string | undefined) | undefined;
  /** Look only at these relative files or folders; the rest of `base` stays as it is. */
  readonly only?: readonly string[] | undefined;
  /** Relative files or folders that are neither looked into nor reported. */
  readonly ignore?: readonly string[] | undefined;
  /** The folder is not a project's, so a results/ in it is a folder like any other. */
  readonly foreign?: boolean | undefined;
  /** Drop the new files that a project's .gitignore files name. */
  readonly gitignore?: boolean | undefined;
  /** A file that still has its stamp from here is as `base` has it, and is not read. */
  readonly stamps?: ReadonlyMap<string, Stamp> | undefined;
  /** Hears of each regular file that was read, and that the new tree holds as it lies in the folder. */
  readonly onKept?: ((path: string, entry: TreeEntry, stamp: Stamp) => void) | undefined;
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
  const { found, skipped } = await Survey.of(folder, [...scope], {
    ignored: new Set(options.ignore),
    counts,
    isPrecious: (path) => !options.foreign && isResult(path),
    gitignores: options.gitignore ? new Gitignores(folder, base) : undefined,
  });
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

  const touched = [...found].filter(
    ([path, file]) => !('stamp' in file && file.stamp === options.stamps?.get(path)),
  );
  const intake = new Intake(blobs, base);
  /** The file's entry, or the reason to drop it. */
  const take = async (path: string, file: Found): Promise<TreeEntry | string> => {
    const [old, place] = [base.get(path), join(folder, path)];
    const objection = objectionTo(path);
    if (objection === undefined) return (await intake.store(place, file)) ?? UNREADABLE;
    return old?.size === file.size && sameEntry(old, await identify(place, file)) ? old : objection;
  };
  await forEachFile(touched, async (path, file) => {
    const entry = await take(path, file).catch((error: unknown) => {
      if (!isRefusal(error, 'holds-secret')) throw error;
      return error.message;
    });
    if (typeof entry === 'string') {
      dropped.set(path, entry);
      return;
    }
    if (!sameEntry(entry, base.get(path))) changes.set(path, entry);
    if ('stamp' in file) options.onKept?.(path, entry, file.stamp);
  });

  const tree = new Map([...applyChanges(base, changes)].sort(byPath));
  return { tree, dropped: listOf(dropped) };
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
