import { randomUUID } from 'node:crypto';
import { constants, existsSync, type Stats } from 'node:fs';
import * as fs from 'node:fs/promises';
import { dirname, join } from 'node:path';
import {
  errorCode,
  LAYOUT,
  parentsOf,
  type Blobs,
  type Tree,
  type TreeEntry,
} from '@replab/contracts';
import { COMMENTS } from '@replab/host';
import { isHumansComment } from './comment-files.ts';
import { digestOf, digestOfFile, forEachFile } from '@replab/workspace';
import { asCommitted, changedInGit, fileOf } from './committed-file.ts';
import type { GitLfs } from './git-lfs.ts';

export interface Update {
  /** It names the folder for what is set aside. */
  readonly event: number;
  /** Whether large files show as their bytes, and not as pointers. */
  readonly asBytes: boolean;
  /** Whether that is new, so that even unchanged large files are looked at. */
  readonly afresh: boolean;
}

/**
 * The files that a human sees. Each is replaced whole, an update that was cut short can be run
 * again, and whatever is in the way and is not the lab's own is moved aside rather than lost.
 */
export class WorkingTree {
  /** On the same disk as the files, and out of sight. */
  private readonly incoming: string;

  constructor(
    private readonly folder: string,
    private readonly blobs: Blobs,
    private readonly lfs: GitLfs,
    private readonly tell: (message: string) => void,
  ) {
    this.incoming = join(folder, '.git', 'replab-incoming');
  }

  async update(before: Tree, after: Tree, update: Update): Promise<void> {
    await this.clearIncoming();
    const changed = changedInGit(before, after);
    for (const path of changed.filter((gone) => !after.has(gone))) {
      if (await this.isOurs(path, before.get(path))) await this.remove(path);
    }
    const due = new Set(changed);
    const wanted = [...after].filter(
      ([path, { pointer }]) => due.has(path) || (update.afresh && pointer),
    );
    for (const parent of new Set(wanted.flatMap(([path]) => parentsOf(path)))) {
      await this.makeFolder(parent, update.event);
    }
    // git-lfs may have pruned an object, and they are fetched one at a time.
    for (const [, entry] of wanted)
      if (entry.pointer && update.asBytes) await this.lfs.fetch(entry);
    await forEachFile(wanted, async (path, entry) => {
      if (await this.makeWay(path, before.get(path), entry, update))
        await this.write(path, entry, update);
    });
    await this.makeFolder(COMMENTS, update.event);
  }

  /** Sets aside those of the paths that exist. A human's comment stays, and is taken in again. */
  async clearAway(paths: readonly string[], event: number): Promise<void> {
    for (const path of paths.filter((candidate) => !isHumansComment(candidate))) {
      if (await this.inspectPlainly(path)) await this.setAside(path, event);
    }
  }

  hasStateFile(content: Uint8Array): Promise<boolean> {
    return this.holds(LAYOUT.state, fileOf('file', content));
  }

  async writeStateFile(content: Uint8Array): Promise<void> {
    await this.clearIncoming();
    await this.replace(LAYOUT.state, (incoming) => fs.writeFile(incoming, content));
  }

  /** Sets aside what a human has at that path. False if nothing is to be written there. */
  private async makeWay(
    path: string,
    old: TreeEntry | undefined,
    entry: TreeEntry,
    { asBytes, event }: Update,
  ): Promise<boolean> {
    const found = await this.inspect(path);
    if (!found) return true;
    const shown = entry.pointer && asBytes ? entry : await asCommitted(this.blobs, entry);
    if (await this.holds(path, shown)) return isExecutable(found) !== (entry.mode === 'executable');
    if ((await this.isOurs(path, old)) || (await this.isOurs(path, entry))) return true;
    // A comment that was saved again since it was taken in is about to be taken in again.
    if (found.isFile() && isHumansComment(path)) return false;
    await this.setAside(path, event);
    return true;
  }

  private write(path: string, entry: TreeEntry, { asBytes }: Update): Promise<void> {
    const mode = entry.mode === 'executable' ? 0o777 : 0o666;
    return this.replace(path, async (incoming) => {
      if (entry.mode === 'symlink') {
        await fs.symlink(Buffer.from(await this.blobs.get(entry.digest)), incoming);
      } else if (entry.pointer && asBytes) {
        // A clone where the disk can make one. With a hard link, an edit would spoil the object.
        await fs.copyFile(await this.lfs.fetch(entry), incoming, constants.COPYFILE_FICLONE);
        const { mode: copied } = await fs.stat(incoming);
        if (entry.mode === 'executable') await fs.chmod(incoming, copied | ((copied & 0o444) >> 2));
      } else {
        await fs.writeFile(incoming, (await asCommitted(this.blobs, entry)).content(), { mode });
      }
    });
  }

  private async replace(path: string, make: (incoming: string) => Promise<void>): Promise<void> {
    const incoming = join(this.incoming, randomUUID());
    await make(incoming);
    await fs.rename(incoming, join(this.folder, path));
  }

  private async clearIncoming(): Promise<void> {
    await fs.rm(this.incoming, { force: true, recursive: true });
    await fs.mkdir(this.incoming);
  }

  private async remove(path: string): Promise<void> {
    await fs.rm(join(this.folder, path));
    // Each fails, as it should, on a folder that still holds something.
    for (const parent of parentsOf(path).reverse()) {
      await fs.rmdir(join(this.folder, parent)).catch(() => undefined);
    }
  }

  private async makeFolder(path: string, event: number): Promise<void> {
    const found = await this.inspect(path);
    if (found?.isDirectory()) return;
    if (found) await this.setAside(path, event);
    await fs.mkdir(join(this.folder, path));
  }

  private async setAside(path: string, event: number): Promise<void> {
    let place = join(LAYOUT.setAside, `event-${event}`, path);
    while (existsSync(join(this.folder, place))) place += '~';
    await fs.mkdir(dirname(join(this.folder, place)), { recursive: true });
    await fs.rename(join(this.folder, path), join(this.folder, place));
    this.tell(`${path} was not as the log has it, and is now ${place}.`);
  }

  /** Whether the file is that entry in either form: its bytes, or what git holds for them. */
  private async isOurs(path: string, entry: TreeEntry | undefined): Promise<boolean> {
    if (!entry) return false;
    return (
      (await this.holds(path, entry)) || this.holds(path, await asCommitted(this.blobs, entry))
    );
  }

  private async holds(path: string, entry: TreeEntry): Promise<boolean> {
    const found = await this.inspectPlainly(path);
    if (found?.size !== entry.size) return false;
    const file = join(this.folder, path);
    if (entry.mode === 'symlink') {
      return found.isSymbolicLink() && digestOf(await fs.readlink(file, 'buffer')) === entry.digest;
    }
    return found.isFile() && (await digestOfFile(file)) === entry.digest;
  }

  /** Undefined also for a path that is reached through a link. */
  private async inspectPlainly(path: string): Promise<Stats | undefined> {
    for (const parent of parentsOf(path)) {
      if (!(await this.inspect(parent))?.isDirectory()) return undefined;
    }
    return this.inspect(path);
  }

  private inspect(path: string): Promise<Stats | undefined> {
    return fs.lstat(join(this.folder, path)).catch((error: unknown) => {
      if (errorCode(error) === 'ENOENT') return undefined;
      throw error;
    });
  }
}

function isExecutable(found: Stats): boolean {
  return found.isFile() && (found.mode & 0o100) !== 0;
}
