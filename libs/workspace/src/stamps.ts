import { randomUUID } from 'node:crypto';
import type { Stats } from 'node:fs';
import { lstat, statfs, unlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';

/**
 * Tells a file from what it was. Every write, link, rename, permission and extended attribute moves
 * the ctime, and no sandbox can set it back.
 */
export type Stamp = string;

export function stampOf({ ino, size, mtimeMs, ctimeMs }: Stats): Stamp {
  return [ino, size, mtimeMs, ctimeMs].join();
}

/** By their numbers in statfs(2). On tmpfs, for one, a write to mapped memory may move no time. */
const RELIABLE_FILE_SYSTEMS = Object.values({
  ext4: 0xef53,
  xfs: 0x58465342,
  btrfs: 0x9123683e,
  f2fs: 0xf2f52010,
  zfs: 0x2fc12fc1,
  overlay: 0x794c7630,
});
const LONGEST_TICK_MS = 3000;

/**
 * Whether any change in `folder` from now on shows in a stamp that was taken up to `newestCtimeMs`.
 * One within the same tick of the file system's clock would not, so this waits for the next.
 */
export async function stampsWillTell(folder: string, newestCtimeMs: number): Promise<boolean> {
  if (!RELIABLE_FILE_SYSTEMS.includes((await statfs(folder)).type)) return false;
  const deadline = performance.now() + LONGEST_TICK_MS;
  while ((await timeIn(folder)) <= newestCtimeMs) {
    if (performance.now() > deadline) return false;
    await setTimeout(2);
  }
  return true;
}

async function timeIn(folder: string): Promise<number> {
  const probe = join(folder, randomUUID());
  await writeFile(probe, '');
  const { ctimeMs } = await lstat(probe);
  await unlink(probe);
  return ctimeMs;
}
