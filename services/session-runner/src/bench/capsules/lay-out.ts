import { constants } from 'node:fs';
import { chmod, copyFile, mkdir, symlink, utimes } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import { isWithin, type BenchLevel } from '@replab/contracts';
import { forEachFile } from '@replab/workspace';
import { REPORT_FILE, TASK_FILE } from '../task-text.ts';
import { MOUNTED, type Capsule } from './capsule.ts';
import { isExecutable, listCapsule, type Entry } from './listing.ts';

/** The lab writes the one, and the other must be the agent's own. */
const RESERVED = [TASK_FILE, REPORT_FILE];
const HINTS = ['REPRODUCING.md', 'environment', 'code/run', 'code/run.sh'];
/** As many as Linux follows. */
const MAX_LINKS = 40;

/** Copies what the level gives of a capsule into an empty folder. */
export async function layOutCapsule(
  { folder }: Pick<Capsule, 'folder'>,
  level: BenchLevel,
  workspace: string,
): Promise<void> {
  const entries = await listCapsule(folder);
  const links = new Map(entries.flatMap(({ path, target }) => (target ? [[path, target]] : [])));
  const isResult = level === 'easy' ? () => false : resultsAmong(entries, links);
  const removed = new Set([...RESERVED, ...(level === 'medium' ? [] : HINTS)]);

  // The mounted folders must be real, so one that is a link takes the place of what it leads to.
  const moves = MOUNTED.flatMap((name) => {
    const real = links.has(name) ? resolve(name, links) : undefined;
    return real && real !== '.' ? [{ name, real }] : [];
  });
  const copies = entries
    .filter((entry) => !isResult(entry))
    .flatMap((entry) => [
      { entry, to: entry.path },
      ...moves
        .filter(({ real }) => entry.path.startsWith(`${real}/`))
        .map(({ name, real }) => ({ entry, to: name + entry.path.slice(real.length) })),
    ])
    .filter(({ to }) => !MOUNTED.includes(to));
  const gone = new Set(copies.filter(({ to }) => isWithin(to, removed)).map(({ entry }) => entry));
  const kept = copies.filter(({ entry }) => !gone.has(entry));

  for (const name of MOUNTED) await mkdir(join(workspace, name), { recursive: true });
  for (const { entry, to } of kept) {
    if (entry.stats.isDirectory()) await mkdir(join(workspace, to), { recursive: true });
  }
  const sized = kept.map(
    ({ entry, to }) => [to, { entry, size: Number(entry.stats.size) }] as const,
  );
  await forEachFile(sized, async (to, { entry }) => {
    const { path, stats, target } = entry;
    const place = join(workspace, to);
    if (target) await symlink(relative(dirname(place), join(workspace, target)) || '.', place);
    if (!stats.isFile()) return;
    await copyFile(join(folder, path), place, constants.COPYFILE_FICLONE | constants.COPYFILE_EXCL);
    await chmod(place, isExecutable(entry) ? 0o755 : 0o644);
    await utimes(place, stats.mtime, stats.mtime);
  });
}

/** Tells what is in results/, or is the same thing by a link of either kind. */
function resultsAmong(entries: readonly Entry[], links: ReadonlyMap<string, string>) {
  const spared = ['.', resolve('code', links), resolve('data', links)];
  const places = new Set(['results']);
  for (let known = 0; known < places.size;) {
    known = places.size;
    for (const path of links.keys()) {
      const real = isWithin(path, places) ? resolve(path, links) : undefined;
      if (real !== undefined && !spared.includes(real)) places.add(real);
    }
  }
  const identity = ({ stats }: Entry) => `${stats.dev}:${stats.ino}`;
  const isShared = ({ stats }: Entry) => stats.isFile() && stats.nlink > 1n && stats.size > 0n;
  const shared = new Set(
    entries.filter((entry) => isShared(entry) && isWithin(entry.path, places)).map(identity),
  );
  return (entry: Entry) => isWithin(entry.path, places) || shared.has(identity(entry));
}

/** The path with no link in it; undefined for a circle of links. */
function resolve(path: string, links: ReadonlyMap<string, string>): string | undefined {
  let parts = path.split('/');
  for (let followed = 0; followed <= MAX_LINKS; followed += 1) {
    const heads = parts.map((_, index) => links.get(parts.slice(0, index + 1).join('/')));
    const at = heads.findIndex((target) => target !== undefined);
    if (at < 0) return parts.join('/');
    parts = join(heads[at] ?? '', ...parts.slice(at + 1)).split('/');
  }
  return undefined;
}
