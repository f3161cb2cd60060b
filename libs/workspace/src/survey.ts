import { constants, type Stats } from 'node:fs';
import { access, opendir, readlink, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { formatBytes, isTreePath, oneLine, parentsOf, plural, Refusal } from '@replab/contracts';
import {
  ENVIRONMENT_MARKERS,
  ENVIRONMENT_PARTS,
  ENVIRONMENT_REASON,
  gitRefusesLinkAt,
  isNoise,
  linkStaysInside,
  nameProblem,
} from './exclusions.ts';
import { checkTreeSize, MAX_FILE_BYTES, MAX_TREE_FILES, MAX_TREE_LEVELS } from './limits.ts';
import { inspect, isContentFault } from './read-untrusted.ts';
import { forEachBounded } from './transfer.ts';

/** The top folder's own path. */
export const TOP = '.';
export const UNREADABLE = 'it cannot be read; check its permissions';

/** Empty folders and dropped files take time too, though they never reach the tree. */
const MAX_ENTRIES_SEEN = 2 * MAX_TREE_FILES;

export type Found =
  | { readonly mode: 'file' | 'executable'; readonly size: number }
  | { readonly mode: 'symlink'; readonly size: number; readonly target: string };

/** What a folder holds, learnt without opening a file or following a link. */
export class Survey {
  readonly found = new Map<string, Found>();
  /** Paths that were not looked into, with the reason to give; null for none. */
  readonly skipped = new Map<string, string | null>();
  private readonly unlisted: string[] = [];
  private entriesSeen = 0;
  private files = 0;
  private bytes = 0;

  private constructor(
    private readonly folder: string,
    private readonly ignored: ReadonlySet<string>,
    private readonly counts: (path: string) => boolean,
  ) {}

  /** `paths` are relative to the folder, and none lies under another. The limits are on what `counts`. */
  static async of(
    folder: string,
    paths: readonly string[],
    ignored: ReadonlySet<string>,
    counts: (path: string) => boolean,
  ): Promise<Survey> {
    // A missing folder is the caller's mistake, and must not pass for an empty one.
    if (!(await stat(folder)).isDirectory()) throw new Error(`${folder} is not a folder.`);
    const survey = new Survey(folder, ignored, counts);
    for (const path of paths) await survey.start(path);
    while (survey.unlisted.length > 0) {
      const children: string[] = [];
      await forEachBounded(survey.unlisted.splice(0), (path) => survey.list(path, children));
      await forEachBounded(children, (path) => survey.visit(path));
    }
    return survey;
  }

  private async start(path: string): Promise<void> {
    if (path === TOP) {
      this.unlisted.push(TOP);
      return;
    }
    const obstacle = await this.obstacleBefore(path);
    if (obstacle === undefined) await this.visit(path);
    else this.skip(path, obstacle);
  }

  private async obstacleBefore(path: string): Promise<string | undefined> {
    if (!isTreePath(path)) return 'it is not a usable path inside the folder';
    for (const parent of parentsOf(path)) {
      const stats = await inspect(join(this.folder, parent));
      if (stats === 'absent') break;
      if (stats === 'unreadable') return UNREADABLE;
      if (stats.isSymbolicLink()) return 'it lies behind a symbolic link';
    }
    return undefined;
  }

  private async list(path: string, children: string[]): Promise<void> {
    const folder = join(this.folder, path);
    const markers = await Promise.all(ENVIRONMENT_MARKERS.map((m) => inspect(join(folder, m))));
    const isEnvironment = markers.some((marker) => typeof marker !== 'string');
    if (isEnvironment && path !== TOP) {
      this.skip(path, ENVIRONMENT_REASON);
      return;
    }
    try {
      await access(folder, constants.R_OK | constants.X_OK);
      for await (const { name } of await opendir(folder, { bufferSize: 512 })) {
        if (++this.entriesSeen > MAX_ENTRIES_SEEN) throw tooManyEntries();
        if (isEnvironment && ENVIRONMENT_PARTS.includes(name)) this.skip(name, ENVIRONMENT_REASON);
        else children.push(path === TOP ? name : `${path}/${name}`);
      }
    } catch (error) {
      if (!isContentFault(error)) throw error;
      this.skip(path, UNREADABLE);
    }
  }

  private async visit(path: string): Promise<void> {
    const reason = isNoise(path) || this.ignored.has(path) ? null : nameProblem(path);
    if (reason !== undefined) {
      this.skip(path, reason);
      return;
    }
    if (parentsOf(path).length >= MAX_TREE_LEVELS) throw tooDeep(path);

    const stats = await inspect(join(this.folder, path));
    if (stats === 'absent') return;
    if (stats === 'unreadable') this.skip(path, UNREADABLE);
    else if (stats.isDirectory()) this.unlisted.push(path);
    else if (stats.isSymbolicLink()) await this.visitLink(path);
    else if (stats.isFile()) this.visitFile(path, stats);
    else this.skip(path, 'a pipe, socket or device is not kept');
  }

  private visitFile(path: string, { mode, size }: Stats): void {
    if (size > MAX_FILE_BYTES) {
      this.skip(path, `it is over the limit of ${formatBytes(MAX_FILE_BYTES)} for one file`);
    } else {
      this.add(path, { mode: mode & constants.S_IXUSR ? 'executable' : 'file', size });
    }
  }

  private async visitLink(path: string): Promise<void> {
    const target = await readlink(join(this.folder, path));
    if (gitRefusesLinkAt(path)) {
      this.skip(path, 'git allows no link by this name');
    } else if (linkStaysInside(path, target)) {
      this.add(path, { mode: 'symlink', size: Buffer.byteLength(target), target });
    } else {
      this.skip(path, 'a link is kept only if it is relative and stays inside the folder');
    }
  }

  private add(path: string, found: Found): void {
    this.found.set(path, found);
    if (this.counts(path)) checkTreeSize((this.files += 1), (this.bytes += found.size));
  }

  private skip(path: string, reason: string | null): void {
    this.skipped.set(path, reason);
  }
}

function tooManyEntries(): Refusal {
  return new Refusal(
    'too-large',
    `The folder holds more than ${plural(MAX_ENTRIES_SEEN, 'file')} and folders; ` +
      `the limit is ${plural(MAX_TREE_FILES, 'file')}.`,
    'Keep downloads and intermediate files out of it, or pack small files together.',
  );
}

function tooDeep(path: string): Refusal {
  return new Refusal(
    'too-large',
    `${oneLine(path, 80)} lies deeper than the limit of ${MAX_TREE_LEVELS} levels.`,
    'Use fewer folders within folders.',
  );
}
