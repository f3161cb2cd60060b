import { createHash } from 'node:crypto';
import { deflateSync } from 'node:zlib';
import { changedPaths, type Blobs, type Tree, type TreeEntry } from '@replab/contracts';
import { structuredPatch } from 'diff';
import { GIT_MODES, hunkLines, modeLines } from './git-notation.ts';

/** A file past one of these is named, and left out of the patch. */
export const PATCH_LIMITS = { fileBytes: 1024 ** 2, bytes: 16 * 1024 ** 2, files: 1000 };
/** Past this many edits, a file is replaced whole, which costs no search. */
const MAX_EDITED_LINES = 1000;
const BASE_85 =
  '0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~';
const BINARY_LINE_BYTES = 52;

export interface FilePatch {
  readonly path: string;
  readonly change: 'added' | 'changed' | 'removed';
  /** Absent for a file that is past the limits. */
  readonly patch?: Buffer;
  /** Absent for a binary file too. */
  readonly lines?: { readonly added: number; readonly removed: number };
}

interface Side {
  readonly mode: string;
  readonly bytes: Buffer;
}

/**
 * The changes between two trees, byte for byte, as `git apply` takes them. New files come last, so
 * that a folder of outputs cannot crowd out an edit.
 */
export async function patchesBetween(
  blobs: Blobs,
  before: Tree,
  after: Tree,
): Promise<FilePatch[]> {
  const paths = changedPaths(before, after).sort(
    (a, b) => Number(before.has(b)) - Number(before.has(a)),
  );
  const sideOf = async (entry: TreeEntry | undefined) =>
    entry && { mode: GIT_MODES[entry.mode], bytes: Buffer.from(await blobs.get(entry.digest)) };
  const patches: FilePatch[] = [];
  const left = { ...PATCH_LIMITS };
  for (const path of paths) {
    const [old, now] = [before.get(path), after.get(path)];
    const change = old && now ? 'changed' : old ? 'removed' : 'added';
    const size = Math.max(old?.size ?? 0, now?.size ?? 0);
    if (left.files === 0 || size > Math.min(left.bytes, left.fileBytes)) {
      patches.push({ path, change });
      continue;
    }
    left.files -= 1;
    left.bytes -= size;
    const [from, to] = [await sideOf(old), await sideOf(now)];
    // git cannot turn a file into a link in one step.
    const isRetyped = old && now && (old.mode === 'symlink') !== (now.mode === 'symlink');
    const steps = isRetyped
      ? [step(path, from, undefined), step(path, undefined, to)]
      : [step(path, from, to)];
    const body = steps.flatMap(({ body }) => body);
    const count = (sign: string) => body.filter((line) => line.startsWith(sign)).length;
    const isBinary = [from, to].some((side) => side?.bytes.includes(0));
    patches.push({
      ...{ path, change, patch: Buffer.concat(steps.map(({ bytes }) => bytes)) },
      ...(isBinary ? {} : { lines: { added: count('+'), removed: count('-') } }),
    });
  }
  return patches;
}

function step(path: string, from: Side | undefined, to: Side | undefined) {
  const [a, b] = ['a', 'b'].map((side) =>
    /[" ]/.test(path) ? JSON.stringify(`${side}/${path}`) : `${side}/${path}`,
  ) as [string, string];
  const head = [`diff --git ${a} ${b}`, ...modeLines(from?.mode, to?.mode)];

  const [old, now] = [from?.bytes ?? Buffer.alloc(0), to?.bytes ?? Buffer.alloc(0)];
  let body: string[] = [];
  if (!old.equals(now) && (old.includes(0) || now.includes(0))) {
    head.push(`index ${objectId(from)}..${objectId(to)}`, 'GIT binary patch');
    body = [...literal(now), ...literal(old)];
  } else if (!old.equals(now)) {
    head.push(`--- ${from ? a : '/dev/null'}`, `+++ ${to ? b : '/dev/null'}`);
    // Latin-1 gives every byte back as it was, whatever the file's encoding.
    body = hunks(old.toString('latin1'), now.toString('latin1'));
  }
  const text = (lines: readonly string[]) => lines.map((line) => `${line}\n`).join('');
  return {
    body,
    bytes: Buffer.concat([Buffer.from(text(head)), Buffer.from(text(body), 'latin1')]),
  };
}

function hunks(old: string, now: string): string[] {
  const options = { context: 3, maxEditLength: MAX_EDITED_LINES };
  const found = structuredPatch('', '', old, now, '', '', options)?.hunks ?? [
    replacement(old, now),
  ];
  return hunkLines(found);
}

function replacement(old: string, now: string) {
  const side = (text: string, sign: string) => {
    const lines = text ? text.replace(/\n$/, '').split('\n') : [];
    const end = text && !text.endsWith('\n') ? ['\\ No newline at end of file'] : [];
    return { count: lines.length, lines: [...lines.map((line) => sign + line), ...end] };
  };
  const [from, to] = [side(old, '-'), side(now, '+')];
  const lines = [...from.lines, ...to.lines];
  return { oldStart: 1, oldLines: from.count, newStart: 1, newLines: to.count, lines };
}

function objectId(side: Side | undefined): string {
  if (!side) return '0'.repeat(40);
  return createHash('sha1').update(`blob ${side.bytes.length}\0`).update(side.bytes).digest('hex');
}

/** Deflated, in lines that each begin with a letter for their length. */
function literal(bytes: Buffer): string[] {
  const packed = deflateSync(bytes);
  const lines = [`literal ${bytes.length}`];
  for (let start = 0; start < packed.length; start += BINARY_LINE_BYTES) {
    const part = packed.subarray(start, start + BINARY_LINE_BYTES);
    const padded = Buffer.concat([part], 4 * Math.ceil(part.length / 4));
    let line = BASE_85.charAt(9 + part.length);
    for (let offset = 0; offset < padded.length; offset += 4) {
      const word = padded.readUInt32BE(offset);
      for (const power of [4, 3, 2, 1, 0])
        line += BASE_85.charAt(Math.floor(word / 85 ** power) % 85);
    }
    lines.push(line);
  }
  return [...lines, ''];
}
