import {
  changedPaths,
  formatBytes,
  plural,
  type Blobs,
  type Tree,
  type TreeEntry,
} from '@replab/contracts';
import { structuredPatch } from 'diff';
import { GIT_MODES, hunkLines, modeLines } from './git-notation.ts';

const DEFAULT_MAX_BYTES = 256 * 1024;
const MAX_PATHS_NAMED = 2000;
const MAX_COMPARED_FILE_BYTES = 1024 * 1024;
const MAX_COMPARED_BYTES = 32 * 1024 * 1024;
const MAX_EDITED_LINES = 2000;
const MAX_COMPARING_MS = 10_000;
/** The room kept for each remark that stands in for what is not shown. */
const REMARK_BYTES = 64;

interface Change {
  readonly path: string;
  readonly before: TreeEntry | undefined;
  readonly after: TreeEntry | undefined;
  readonly header: string;
  body: string;
}

/**
 * A unified diff in git's format, of at most `maxBytes`. Naming the changed paths comes first; the
 * room that is left is shared out, so that one long file cannot crowd out the others.
 */
export async function diffTrees(
  blobs: Blobs,
  before: Tree,
  after: Tree,
  maxBytes = DEFAULT_MAX_BYTES,
): Promise<string> {
  const paths = changedPaths(before, after);
  const changes: Change[] = [];
  let spareBytes = maxBytes - REMARK_BYTES;
  for (const path of paths.slice(0, MAX_PATHS_NAMED)) {
    const sides = { before: before.get(path), after: after.get(path) };
    const header = headerOf(path, sides.before, sides.after);
    const neededBytes = Buffer.byteLength(header) + REMARK_BYTES;
    if (neededBytes > spareBytes) break;
    spareBytes -= neededBytes;
    changes.push({ path, ...sides, header, body: '' });
  }

  await compareSmallestFirst(blobs, changes);
  const shortestFirst = changes.toSorted((a, b) => a.body.length - b.body.length);
  for (const [index, change] of shortestFirst.entries()) {
    const shareBytes = Math.floor(spareBytes / (changes.length - index));
    change.body = cut(change.body, shareBytes);
    spareBytes -= Buffer.byteLength(change.body) - REMARK_BYTES;
  }

  const unnamed = paths.length - changes.length;
  return (
    changes.map(({ header, body }) => header + body).join('') +
    (unnamed > 0 ? `[${plural(unnamed, 'more changed path')} not named]\n` : '')
  );
}

async function compareSmallestFirst(blobs: Blobs, changes: readonly Change[]): Promise<void> {
  const sizesOf = ({ before, after }: Change) => [before?.size ?? 0, after?.size ?? 0];
  const largest = (change: Change) => Math.max(...sizesOf(change));
  const deadline = performance.now() + MAX_COMPARING_MS;
  let comparedBytes = 0;
  for (const change of changes.toSorted((a, b) => largest(a) - largest(b))) {
    if (change.before?.digest === change.after?.digest) continue;
    comparedBytes += largest(change);
    const timeLeftMs = deadline - performance.now();
    const affordable =
      largest(change) <= MAX_COMPARED_FILE_BYTES &&
      comparedBytes <= MAX_COMPARED_BYTES &&
      timeLeftMs > 0;
    change.body = affordable
      ? await bodyOf(blobs, change, timeLeftMs)
      : `[not shown: a file of ${formatBytes(largest(change))}]\n`;
  }
}

function headerOf(path: string, before?: TreeEntry, after?: TreeEntry): string {
  const title = `diff --git ${quoted(`a/${path}`)} ${quoted(`b/${path}`)}`;
  const [from, to] = [before, after].map((entry) => entry && GIT_MODES[entry.mode]);
  return `${[title, ...modeLines(from, to)].join('\n')}\n`;
}

async function bodyOf(blobs: Blobs, change: Change, timeout: number): Promise<string> {
  const [oldText, newText] = await Promise.all([
    textOf(blobs, change.before),
    textOf(blobs, change.after),
  ]);
  const oldName = change.before ? quoted(`a/${change.path}`) : '/dev/null';
  const newName = change.after ? quoted(`b/${change.path}`) : '/dev/null';
  if (oldText === undefined || newText === undefined) return 'Binary files differ\n';

  // With one side empty there is nothing to search for, however long the other is.
  const maxEditLength = oldText && newText ? MAX_EDITED_LINES : Infinity;
  const options = { context: 3, maxEditLength, timeout };
  const patch = structuredPatch(oldName, newName, oldText, newText, '', '', options);
  if (!patch) return '[not shown: too many lines changed]\n';
  if (patch.hunks.length === 0) return '';

  return `--- ${oldName}\n+++ ${newName}\n${hunkLines(patch.hunks).join('\n')}\n`;
}

/** Undefined for a binary file, which git also tells by a zero byte. */
async function textOf(blobs: Blobs, entry?: TreeEntry): Promise<string | undefined> {
  if (!entry) return '';
  const bytes = await blobs.get(entry.digest);
  if (bytes.includes(0)) return undefined;
  return new TextDecoder('utf-8', { ignoreBOM: true }).decode(bytes);
}

/** The whole lines that fit, and a remark in place of the rest. */
function cut(body: string, maxBytes: number): string {
  const bytes = Buffer.from(body);
  if (bytes.length <= maxBytes + REMARK_BYTES) return body;
  const end = bytes.subarray(0, maxBytes).lastIndexOf('\n') + 1;
  const remark = `[not shown: ${formatBytes(bytes.length - end)} more of this file's diff]\n`;
  return bytes.toString('utf8', 0, end) + remark;
}

function quoted(name: string): string {
  return name.includes('"') ? JSON.stringify(name) : name;
}
