import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { lstat, mkdir, readdir, rm, symlink } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { INSTANCE, sighting } from '@replab/host';

/** Of a process in another container, or from before a restart, nothing can be seen but its age. */
const UNSEEN_HOLD_MS = 2 * 86_400_000;

/** Keeps an entry from being removed for as long as this process lives and `folder` exists. */
export async function hold(shelf: string, entry: string, folder: string): Promise<void> {
  await mkdir(join(shelf, 'holds'), { recursive: true, mode: 0o700 });
  await symlink(resolve(folder), join(shelf, 'holds', [entry, INSTANCE, randomUUID()].join('@')));
}

/** The entries in use. Holds that have lapsed are removed on the way. */
export async function heldEntries(shelf: string): Promise<Set<string>> {
  const held = new Set<string>();
  for (const name of await readdir(join(shelf, 'holds'))) {
    const [entry = '', instance = ''] = name.split('@');
    const link = join(shelf, 'holds', name);
    if (existsSync(link) && (await mayLive(instance, link))) held.add(entry);
    else await rm(link, { force: true });
  }
  return held;
}

async function mayLive(instance: string, link: string): Promise<boolean> {
  const seen = sighting(instance);
  if (seen !== 'elsewhere') return seen === 'alive';
  const made = await lstat(link).catch(() => undefined);
  return made !== undefined && Date.now() - made.mtimeMs < UNSEEN_HOLD_MS;
}
