import { createReadStream } from 'node:fs';
import {
  isRefusal,
  isTreePath,
  oneLine,
  Refusal,
  type Blobs,
  type PathProblem,
  type Tree,
  type TreeEntry,
} from '@replab/contracts';
import { capture, checkTreeSize, type Capture } from '@replab/workspace';
import type { GivenPath } from './given-path.ts';

export function isExecutable(file: GivenPath): boolean {
  return (file.stats.mode & 0o100) !== 0;
}

export async function storeFile(blobs: Blobs, file: GivenPath): Promise<TreeEntry> {
  const { digest, size } = await blobs.put(createReadStream(file.path));
  return { mode: isExecutable(file) ? 'executable' : 'file', digest, size };
}

/** A folder's files, with paths relative to it. */
export async function storeFolder(
  blobs: Blobs,
  folder: Pick<GivenPath, 'path' | 'subject'>,
  ignore: readonly string[] = [],
): Promise<Capture> {
  try {
    return await capture(blobs, folder.path, { ignore, foreign: true });
  } catch (cause) {
    if (!isRefusal(cause, 'too-large')) throw cause;
    const message = `${folder.subject} is too large. ${cause.message}`;
    throw new Refusal('too-large', message, cause.remedy, { cause });
  }
}

/** The same files, moved into a folder of the project's repository. */
export function placeUnder(folder: string, tree: Tree): Tree {
  const placed = new Map([...tree].map(([path, entry]) => [`${folder}/${path}`, entry]));
  for (const path of placed.keys()) checkPlace(path);
  return placed;
}

export function checkPlace(path: string): void {
  if (isTreePath(path)) return;
  throw new Refusal(
    'bad-input',
    `"${oneLine(path)}" cannot be kept in a git repository: its name is too long, reserved, or holds an unusable character.`,
    'Rename it.',
  );
}

export function notesOnDropped(folder: string, dropped: readonly PathProblem[]): string[] {
  return dropped.map(({ path, reason }) =>
    path === '…' ? `… ${reason}.` : `Left out ${folder}/${path}: ${reason}.`,
  );
}

/** The refusal of a folder from which nothing was kept. */
export function holdsNothing(subject: string, notes: readonly string[], remedy: string): Refusal {
  const why = notes[0] === undefined ? '.' : ` that can be kept. ${notes[0]}`;
  return new Refusal('bad-input', `${subject} holds no files${why}`, remedy);
}

/** Refuses files that are too many, or too large together, for a project. */
export function checkTotal(files: Iterable<{ readonly size: number }>): void {
  const sizes = Array.from(files, ({ size }) => size);
  checkTreeSize(
    sizes.length,
    sizes.reduce((sum, size) => sum + size, 0),
  );
}
