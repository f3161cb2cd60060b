import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { chmod, mkdir, readdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { NAME_PATTERN } from '@replab/contracts';
import type { Replication } from '@replab/replication';
import { INSTANCE } from './instance.ts';
import type { Lab } from './lab.ts';

type Part = 'files' | 'scratch' | 'job-scratch';

const CACHES = 'cache';
/** A note of who has the parts. It only spares the next session a download. */
const BORROWER = 'borrower';
const PATIENCE_MS = 60_000;

/**
 * What a project's sessions on this host leave for each other, and its jobs. One takes a part away and
 * brings it back, each by one rename. So no two ever share one, a crash can lose one but not spoil it, and
 * nothing here is within reach of a live sandbox.
 */
export class ProjectCache {
  private constructor(private readonly folder: string) {}

  static async of(lab: Lab, { id, name }: Replication): Promise<ProjectCache> {
    return new ProjectCache(await lab.home.privateFolder(CACHES, `${name}.${id}`));
  }

  /** A session's end is recorded before its parts are back, so another runner may have to wait. */
  static async borrow(lab: Lab, state: Replication, sessionFolder: string): Promise<ProjectCache> {
    const cache = await ProjectCache.of(lab, state);
    const note = join(cache.folder, BORROWER);
    const deadline = performance.now() + PATIENCE_MS;
    while ((await isBorrowed(lab, note)) && performance.now() < deadline) await setTimeout(100);
    await writeFile(note, `${INSTANCE} ${sessionFolder}`);
    return cache;
  }

  /** Moves a part to `place`, and says whether there was one. If not, that is an empty folder. */
  async take(part: Part, place: string): Promise<boolean> {
    await mkdir(place, { recursive: true });
    return rename(join(this.folder, part), place).then(
      () => true,
      () => false,
    );
  }

  /** It fails if another runner has brought its own meanwhile. */
  async bringBack(part: Part, place: string): Promise<void> {
    await mkdir(this.folder, { recursive: true });
    await chmod(place, 0o755);
    await rename(place, join(this.folder, part));
  }

  async close(): Promise<void> {
    await rm(join(this.folder, BORROWER), { force: true });
  }
}

async function isBorrowed({ presence }: Lab, note: string): Promise<boolean> {
  const text = await readFile(note, 'utf8').catch(() => '');
  const [, instance, sessionFolder = ''] = /^(\S+) (.+)$/s.exec(text) ?? [];
  return instance !== undefined && existsSync(sessionFolder) && presence.isAlive(instance);
}

/** Removes the caches of replications that have ended or are not in the log: one's, or all. */
export async function removeEndedCaches(lab: Lab, only?: string): Promise<void> {
  const caches = await lab.home.privateFolder(CACHES);
  for (const entry of await readdir(caches)) {
    const name = entry.slice(0, entry.lastIndexOf('.'));
    if (only !== undefined && name !== only) continue;
    const state = NAME_PATTERN.test(name) ? await lab.store.find(name) : undefined;
    if (state && !state.end && entry === `${name}.${state.id}`) continue;
    // A work folder is removed even if this process dies. Another runner may have been quicker.
    await lab.workFolders.lend(randomUUID(), (bin) =>
      rename(join(caches, entry), join(bin, 'cache')).catch(() => undefined),
    );
  }
}
