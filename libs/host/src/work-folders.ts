import { readdir, rename } from 'node:fs/promises';
import { join } from 'node:path';
import { errorCode } from '@replab/contracts';
import { removeFolder } from '@replab/workspace';
import type { Home } from './home.ts';
import { INSTANCE, NOBODY_HERE, sighting } from './instance.ts';
import type { Presence } from './presence.ts';

/** A folder whose process has died, or has given it up. */
export interface LeftFolder {
  readonly key: string;
  /** False if the machine has restarted since, so that files may not have reached the disk. */
  readonly isSound: boolean;
  /** Lends the folder and then removes it, unless another process has taken it first. */
  readonly takeOver: (use?: (folder: string) => Promise<void>) => Promise<void>;
}

/** Private folders that are named for the process that has them, so that any other can tell when it has gone. */
export class WorkFolders {
  constructor(
    private readonly home: Home,
    private readonly presence: Presence,
    /** With `keepFailed`, the folder of work that throws is left as a dead process would leave it. */
    private readonly rules: { readonly area: string; readonly keepFailed: boolean },
  ) {}

  /** Lends an empty folder. `key` tells it from the others that this process has in use. */
  async lend<Value>(key: string, use: (folder: string) => Promise<Value>): Promise<Value> {
    const folder = await this.home.privateFolder(this.rules.area, `${INSTANCE}.${key}`);
    try {
      return await use(folder);
    } catch (error) {
      if (this.rules.keepFailed) await rename(folder, join(folder, '..', `${NOBODY_HERE}.${key}`));
      throw error;
    } finally {
      await removeFolder(folder);
    }
  }

  async left(): Promise<LeftFolder[]> {
    const parent = await this.home.privateFolder(this.rules.area);
    const left: LeftFolder[] = [];
    for (const entry of await readdir(parent)) {
      const [owner = '', key = ''] = entry.split(/\.(.*)/);
      if (await this.presence.isAlive(owner)) continue;
      const takeOver: LeftFolder['takeOver'] = async (use) => {
        const folder = join(parent, `${INSTANCE}.${key}`);
        try {
          await rename(join(parent, entry), folder);
        } catch (error) {
          if (errorCode(error) === 'ENOENT') return;
          throw error;
        }
        await use?.(folder);
        await removeFolder(folder);
      };
      left.push({ key, isSound: sighting(owner) === 'dead', takeOver });
    }
    return left;
  }
}
