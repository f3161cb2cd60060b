import { randomUUID } from 'node:crypto';
import { chmod, mkdir, readdir, rename } from 'node:fs/promises';
import { join } from 'node:path';
import { NAME_PATTERN } from '@replab/contracts';
import type { Lab } from '@replab/host';
import type { Replication } from '@replab/replication';

type Part = 'files' | 'scratch';

/**
 * What a project's sessions on this host leave for each other. A session takes a part away and brings
 * it back, each by one rename. So no two ever share one, a crash can lose one but not spoil it, and
 * nothing here is within reach of a live sandbox.
 */
export class ProjectCache {
  private constructor(private readonly folder: string) {}

  static async of(lab: Lab, { id, name }: Replication): Promise<ProjectCache> {
    return new ProjectCache(join(await cachesOf(lab), `${name}.${id}`));
  }

  /** Moves a part to `place`, which is an empty folder if there was none. */
  async take(part: Part, place: string): Promise<void> {
    await rename(join(this.folder, part), place).catch(() => mkdir(place));
  }

  /** It fails if another runner has brought its own meanwhile. */
  async bringBack(part: Part, place: string): Promise<void> {
    await mkdir(this.folder, { recursive: true });
    await chmod(place, 0o755);
    await rename(place, join(this.folder, part));
  }
}

/** Removes the caches of replications that have ended or are not in the log: one's, or all. */
export async function removeEndedCaches(lab: Lab, only?: string): Promise<void> {
  const caches = await cachesOf(lab);
  for (const entry of await readdir(caches)) {
    const name = entry.slice(0, entry.lastIndexOf('.'));
    if (only !== undefined && name !== only) continue;
    const state = NAME_PATTERN.test(name) ? await lab.store.find(name) : undefined;
    if (state && !state.end && entry === `${name}.${state.id}`) continue;
    // A work folder is removed even if this process dies. Another runner may have been quicker.
    await lab.inWorkFolder(randomUUID(), (bin) =>
      rename(join(caches, entry), join(bin, 'cache')).catch(() => undefined),
    );
  }
}

function cachesOf({ home }: Lab): Promise<string> {
  return home.privateFolder('cache');
}
