import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import type { Blobs, Digest, Tree } from '@replab/contracts';
import { capture, type Capture, type CaptureOptions } from './capture.ts';
import { checkout, download } from './checkout.ts';
import { inspect } from './read-untrusted.ts';
import { copyAnew, makeLikeNew, Shelf, type Condition } from './shelf.ts';
import { stampOf, stampsWillTell, type Stamp } from './stamps.ts';
import { forEachBounded } from './transfer.ts';

/** What a file holds for as long as it has that stamp. */
interface Known {
  readonly digest: Digest;
  readonly stamp: Stamp;
  readonly condition: Condition;
}

/** A tree in a new folder, for a sandbox to work on. What it leaves alone is never read again. */
export class WorkingCopy {
  private readonly stamps = new Map<string, Stamp>();
  private readonly known = new Map<string, Known>();

  private constructor(
    readonly folder: string,
    private readonly base: Tree,
  ) {}

  /** Downloads only what is not on the shelf, which an earlier copy's `shelve` made. */
  static async layOut(
    blobs: Blobs,
    base: Tree,
    folder: string,
    shelfFolder: string,
  ): Promise<WorkingCopy> {
    const [copy, shelf] = [new WorkingCopy(folder, base), await Shelf.open(shelfFolder)];
    const placed = new Map<Digest, string>();
    let newestCtimeMs = 0;
    await checkout(blobs, base, folder, async (path, entry, destination) => {
      if (!(await shelf.take(entry, destination))) {
        const twin = placed.get(entry.digest);
        await (twin ? copyAnew(twin, destination, entry) : download(blobs, entry, destination));
        makeLikeNew(destination, entry);
      }
      placed.set(entry.digest, destination);
      const stats = lstatSync(destination);
      newestCtimeMs = Math.max(newestCtimeMs, stats.ctimeMs);
      copy.stamps.set(path, stampOf(stats));
    });
    if (!(await stampsWillTell(folder, newestCtimeMs))) copy.stamps.clear();
    return copy;
  }

  /** Only once the sandbox is dead. */
  capture(blobs: Blobs, options: Pick<CaptureOptions, 'accept' | 'gitignore'>): Promise<Capture> {
    const { base, stamps } = this;
    return capture(blobs, this.folder, {
      ...{ ...options, base, stamps },
      onKept: (path, { digest }, stamp) =>
        this.known.set(path, { digest, stamp, condition: 'used' }),
    });
  }

  /**
   * Moves the files whose bytes are known to a new shelf, and so takes the copy apart. Only once the
   * sandbox is dead, with or without a capture.
   */
  async shelve(shelfFolder: string): Promise<void> {
    const shelf = await Shelf.open(shelfFolder);
    await forEachBounded(new Set([...this.stamps.keys(), ...this.known.keys()]), (path) => {
      const known = this.known.get(path) ?? this.asLaidOut(path);
      const found = inspect(join(this.folder, path));
      if (typeof found === 'string' || stampOf(found) !== known?.stamp) return;
      shelf.add(join(this.folder, path), known.digest, known.condition);
    });
  }

  private asLaidOut(path: string): Known | undefined {
    const [entry, stamp] = [this.base.get(path), this.stamps.get(path)];
    return entry && stamp ? { digest: entry.digest, stamp, condition: 'fresh' } : undefined;
  }
}
