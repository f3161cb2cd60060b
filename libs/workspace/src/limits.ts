import { formatBytes, plural, Refusal } from '@replab/contracts';

/** A larger file is dropped, with that as the reason. */
export const MAX_FILE_BYTES = 1024 ** 3;
/** Past any of these, a folder is refused before anything is uploaded. */
export const MAX_TREE_FILES = 50_000;
export const MAX_TREE_BYTES = 5 * 1024 ** 3;
export const MAX_TREE_LEVELS = 64;
/** The list of dropped paths rides in an event, so the rest are only counted. */
export const MAX_DROPPED_LISTED = 50;

/** From this size on, git holds a Git LFS pointer in place of a file. */
export const LARGE_FILE_BYTES = 10 * 1024 ** 2;

const REMEDY = 'Keep downloads and intermediate files out of it, or pack small files together.';

/** Refuses a tree of that many files and bytes if it is past the limits. */
export function checkTreeSize(files: number, bytes: number): void {
  if (files <= MAX_TREE_FILES && bytes <= MAX_TREE_BYTES) return;
  const limit =
    files > MAX_TREE_FILES ? plural(MAX_TREE_FILES, 'file') : formatBytes(MAX_TREE_BYTES);
  throw new Refusal('too-large', `The folder holds more than the limit of ${limit}.`, REMEDY);
}
