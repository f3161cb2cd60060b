import * as fs from 'node:fs';
import { copyFile, mkdir, readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Digest, TreeEntry } from '@replab/contracts';
import { permissionsOf } from './checkout.ts';
import { MAX_BUFFERED_BYTES } from './transfer.ts';

/** `fresh` is as the lab wrote it. `used` has the right bytes, and whatever else a sandbox gave it. */
export type Condition = 'fresh' | 'used';

/**
 * Files that one working copy leaves for the next, in a folder that no sandbox sees and that one
 * process has at a time. Each name says all there is to know, so there is no record to go wrong.
 */
export class Shelf {
  private readonly names = new Map<Digest, string[]>();
  private added = 0;

  private constructor(private readonly folder: string) {}

  /** Any folder will do, or none: what does not look right is passed over. */
  static async open(place: string): Promise<Shelf> {
    // Nothing here is synced, so after a power cut a file of the right size may hold zeros.
    const boot = fs.readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim();
    const shelf = new Shelf(join(place, boot));
    await mkdir(shelf.folder, { recursive: true });
    for (const name of await readdir(shelf.folder)) {
      const [digest = ''] = name.split('.');
      const copies = shelf.names.get(digest) ?? [];
      copies.push(name);
      shelf.names.set(digest, copies);
    }
    return shelf;
  }

  add(path: string, digest: Digest, condition: Condition): void {
    try {
      fs.renameSync(path, join(this.folder, `${digest}.${this.added++}.${condition}`));
    } catch {
      // The sandbox may have made the file's folder read-only. The file is then downloaded again.
    }
  }

  /** Puts the entry's file at `destination` as if it were new. False if there is none to put. */
  async take(entry: TreeEntry, destination: string): Promise<boolean> {
    const name = this.names.get(entry.digest)?.pop();
    if (name === undefined) return false;
    const source = join(this.folder, name);
    try {
      const found = fs.lstatSync(source);
      if (!found.isFile() || found.size !== entry.size) return false;
      if (name.endsWith('.fresh')) fs.renameSync(source, destination);
      else await copyAnew(source, destination, entry);
      makeLikeNew(destination, entry);
      return true;
    } catch {
      await rm(destination, { force: true });
      return false;
    }
  }
}

/** A copy has no extended attribute or hard link of its source's, and is a clone where it can be. */
export async function copyAnew(
  source: string,
  destination: string,
  { size }: TreeEntry,
): Promise<void> {
  const how = fs.constants.COPYFILE_EXCL | fs.constants.COPYFILE_FICLONE;
  if (size > MAX_BUFFERED_BYTES) await copyFile(source, destination, how);
  else fs.copyFileSync(source, destination, how);
}

/** The time of access would tell what the session before had read. */
export function makeLikeNew(path: string, entry: TreeEntry): void {
  const now = new Date();
  fs.chmodSync(path, permissionsOf(entry));
  fs.lutimesSync(path, now, now);
}
