import { formatBytes, oneLine, plural, Refusal } from '@replab/contracts';

/** Past any of these four, a folder is refused before anything is uploaded. */
export const MAX_FILE_BYTES = 8 * 1024 ** 3;
export const MAX_TREE_FILES = 100_000;
const MAX_TREE_BYTES = 64 * 1024 ** 3;
export const MAX_TREE_LEVELS = 64;
/** The list of dropped paths rides in an event, so the rest are only counted. */
export const MAX_DROPPED_LISTED = 50;

/** From this size on, git holds a Git LFS pointer in place of a file. */
export const LARGE_FILE_BYTES = 10 * 1024 ** 2;

/** Empty folders and dropped files take time too, though they never reach the tree. */
export const MAX_ENTRIES_SEEN = 2 * MAX_TREE_FILES;

const REMEDY = 'Keep downloads and intermediate files out of it, or pack small files together.';

/** Refuses a tree of that many files and bytes if it is past the limits. */
export function checkTreeSize(files: number, bytes: number): void {
  if (files <= MAX_TREE_FILES && bytes <= MAX_TREE_BYTES) return;
  const limit =
    files > MAX_TREE_FILES ? plural(MAX_TREE_FILES, 'file') : formatBytes(MAX_TREE_BYTES);
  throw new Refusal('too-large', `The folder holds more than the limit of ${limit}.`, REMEDY);
}

export function overFileLimit(path: string, size: number): Refusal {
  return new Refusal(
    'too-large',
    `${oneLine(path, 200)} is ${formatBytes(size)}, over the limit of ${formatBytes(MAX_FILE_BYTES)} for one file.`,
    'Split it, or keep it out of the folder.',
  );
}

export function tooManyEntries(): Refusal {
  return new Refusal(
    'too-large',
    `The folder holds more than ${plural(MAX_ENTRIES_SEEN, 'file')} and folders; ` +
      `the limit is ${plural(MAX_TREE_FILES, 'file')}.`,
    REMEDY,
  );
}

export function tooDeep(path: string): Refusal {
  return new Refusal(
    'too-large',
    `${oneLine(path, 80)} lies deeper than the limit of ${MAX_TREE_LEVELS} levels.`,
    'Use fewer folders within folders.',
  );
}
