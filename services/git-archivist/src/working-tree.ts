import { createHash } from 'node:crypto';
import { createReadStream, existsSync, type Stats } from 'node:fs';
import { lstat, mkdir, readlink, rename, rm, rmdir, symlink, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import {
  changedPaths,
  errorCode,
  LAYOUT,
  parentsOf,
  type Blobs,
  type Tree,
  type TreeEntry,
} from '@replab/contracts';
import { digestOf } from '@replab/workspace';
import { COMMENTS } from './comment-files.ts';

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
    private readonly tell: (message: string) => void,
  ) {
    this.incoming = join(folder, '.git', 'replab-incoming');
  }

  /** `event` names the folder for what is set aside. */
  async update(before: Tree, after: Tree, event: number): Promise<void> {
    const changed = changedPaths(before, after);
    for (const path of changed.filter((gone) => !after.has(gone))) {
      if (await this.holds(path, before.get(path))) await this.remove(path);
    }
    for (const path of changed) {
      const entry = after.get(path);
      if (!entry) continue;
      for (const parent of parentsOf(path)) await this.makeFolder(parent, event);
      const found = await this.inspect(path);
      if (found && (await this.holds(path, entry))) {
        if (isExecutable(found) === (entry.mode === 'executable')) continue;
      } else if (found && !(await this.holds(path, before.get(path)))) {
        // A comment that was saved again since it was taken in is about to be taken in again.
        if (found.isFile() && path.startsWith(`${COMMENTS}/`)) continue;
        await this.setAside(path, event);
      }
      await this.write(path, entry);
    }
    await this.makeFolder(COMMENTS, event);
  }

  /** Sets aside those of the paths that exist. A comment stays, and is taken in again. */
  async clearAway(paths: readonly string[], event: number): Promise<void> {
    for (const path of paths.filter((candidate) => !candidate.startsWith(`${COMMENTS}/`))) {
      if (await this.inspectPlainly(path)) await this.setAside(path, event);
    }
  }

  hasStateFile(content: Uint8Array): Promise<boolean> {
    return this.holds(LAYOUT.state, {
      mode: 'file',
      size: content.length,
      digest: digestOf(content),
    });
  }

  async writeStateFile(content: Uint8Array): Promise<void> {
    await rm(this.incoming, { force: true });
    await writeFile(this.incoming, content);
    await rename(this.incoming, join(this.folder, LAYOUT.state));
  }

  private async write(path: string, { mode, digest }: TreeEntry): Promise<void> {
    await rm(this.incoming, { force: true });
    if (mode === 'symlink') {
      await symlink(Buffer.from(await this.blobs.get(digest)), this.incoming);
    } else {
      const permissions = mode === 'executable' ? 0o777 : 0o666;
      await writeFile(this.incoming, this.blobs.stream(digest), { mode: permissions });
    }
    await rename(this.incoming, join(this.folder, path));
  }

  private async remove(path: string): Promise<void> {
    await rm(join(this.folder, path));
    // Each fails, as it should, on a folder that still holds something.
    for (const parent of parentsOf(path).reverse()) {
      await rmdir(join(this.folder, parent)).catch(() => undefined);
    }
  }

  private async makeFolder(path: string, event: number): Promise<void> {
    const found = await this.inspect(path);
    if (found?.isDirectory()) return;
    if (found) await this.setAside(path, event);
    await mkdir(join(this.folder, path));
  }

  private async setAside(path: string, event: number): Promise<void> {
    let place = join(LAYOUT.setAside, `event-${event}`, path);
    while (existsSync(join(this.folder, place))) place += '~';
    await mkdir(dirname(join(this.folder, place)), { recursive: true });
    await rename(join(this.folder, path), join(this.folder, place));
    this.tell(`${path} was not as the log has it, and is now ${place}.`);
  }

  private async holds(path: string, entry: TreeEntry | undefined): Promise<boolean> {
    const found = await this.inspectPlainly(path);
    if (!entry || found?.size !== entry.size) return false;
    const file = join(this.folder, path);
    if (entry.mode === 'symlink') {
      return found.isSymbolicLink() && digestOf(await readlink(file, 'buffer')) === entry.digest;
    }
    if (!found.isFile()) return false;
    const hash = createHash('sha256');
    await pipeline(createReadStream(file), hash);
    return hash.digest('hex') === entry.digest;
  }

  /** Undefined also for a path that is reached through a link. */
  private async inspectPlainly(path: string): Promise<Stats | undefined> {
    for (const parent of parentsOf(path)) {
      if (!(await this.inspect(parent))?.isDirectory()) return undefined;
    }
    return this.inspect(path);
  }

  private inspect(path: string): Promise<Stats | undefined> {
    return lstat(join(this.folder, path)).catch((error: unknown) => {
      if (errorCode(error) === 'ENOENT') return undefined;
      throw error;
    });
  }
}

function isExecutable(found: Stats): boolean {
  return found.isFile() && (found.mode & 0o100) !== 0;
}
