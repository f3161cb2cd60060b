import { createHash } from 'node:crypto';
import type { BigIntStats } from 'node:fs';
import { lstat, readdir, readlink } from 'node:fs/promises';
import { dirname, join, normalize } from 'node:path';
import { errorCode, explain, type Digest } from '@replab/contracts';
import { digestOfFile } from '@replab/workspace';
import { CapsuleTrouble, MOUNTED, Tally } from './capsule.ts';

const PARTS = [...MOUNTED, 'environment'];

export interface Entry {
  readonly path: string;
  readonly stats: BigIntStats;
  /** For a link: where it leads, from the capsule's top. */
  readonly target?: string;
}

/** What macOS adds to a folder that it shows or packs. */
export function isLitter(path: string): boolean {
  return /(^|\/)(\._|(\.DS_Store|__MACOSX)(\/|$))/.test(path);
}

export function leaves(normalPath: string): boolean {
  return /^(\/|\.\.(\/|$))/.test(normalPath);
}

/**
 * Where a link leads from the capsule's top, unless that is outside. A link that is made again from
 * this has `..` only at its start, so no chain of such links can leave either.
 */
export function linkTarget(path: string, text: string): string | undefined {
  const isMounted = text.startsWith('/') && MOUNTED.includes(normalize(text).split('/')[1] ?? '');
  if (text.startsWith('/') && !isMounted) return undefined;
  const target = join(isMounted ? '.' : dirname(path), text).replace(/\/$/, '');
  return leaves(target) ? undefined : target;
}

/** The folder itself, or the one folder in it that wraps the capsule. */
export async function topOf(folder: string): Promise<string> {
  const all = await readdir(folder, { withFileTypes: true });
  const [only, ...others] = all.filter(({ name }) => !isLitter(name));
  if (!only?.isDirectory() || others.length > 0 || PARTS.includes(only.name)) return folder;
  return join(folder, only.name);
}

/** The folders, files and inward links under `from`, each folder before what is in it. */
export async function listCapsule(top: string, from = '.'): Promise<Entry[]> {
  const entries: Entry[] = [];
  const tally = new Tally();
  async function visit(folder: string): Promise<void> {
    for (const name of (await readdir(join(top, folder))).sort()) {
      const path = join(folder, name);
      // A repository at the top would hold all that a level removes.
      if (isLitter(name) || path === '.git') continue;
      const stats = await lstat(join(top, path), { bigint: true });
      tally.add(path, stats.isFile() ? Number(stats.size) : 0);
      const target = stats.isSymbolicLink() && linkTarget(path, await readlink(join(top, path)));
      if (target) entries.push({ path, stats, target });
      if (stats.isFile() || stats.isDirectory()) entries.push({ path, stats });
      if (stats.isDirectory()) await visit(path);
    }
  }
  await visit(from).catch(unreadable);
  return entries;
}

export function isExecutable({ stats }: Entry): boolean {
  return (stats.mode & 0o100n) !== 0n;
}

/** The digest of the entries' paths, kinds and contents. */
export async function digestOfEntries(
  top: string,
  entries: readonly Entry[],
  signal: AbortSignal,
): Promise<Digest> {
  const list = createHash('sha256');
  for (const entry of entries) {
    const { path, stats, target = '' } = entry;
    const content = stats.isFile()
      ? [isExecutable(entry), await digestOfFile(join(top, path), signal).catch(unreadable)]
      : [target];
    list.update(`${JSON.stringify([path, ...content])}\n`);
  }
  return list.digest('hex');
}

/** Changes whenever the file does. */
export function stampOf({ ino, size, mtimeNs, ctimeNs }: BigIntStats): string {
  return [ino, size, mtimeNs, ctimeNs].join('-');
}

export function unreadable(error: unknown): never {
  if (!['EACCES', 'ENOENT', 'ENAMETOOLONG'].includes(errorCode(error) ?? '')) throw error;
  throw new CapsuleTrouble(
    'no-capsule',
    `The capsule cannot be read (${explain(error)}). Let the lab's user read all of it, and keep its names in UTF-8.`,
  );
}
