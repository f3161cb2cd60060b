import { constants, readlinkSync, type Stats } from 'node:fs';
import { access, opendir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { isTreePath, parentsOf } from '@replab/contracts';
import {
  ENVIRONMENT_PARTS,
  folderProblem,
  isEnvironment,
  isNoise,
  linkProblem,
  nameProblem,
  REASONS,
} from './exclusions.ts';
import type { Gitignores } from './gitignores.ts';
import {
  checkTreeSize,
  MAX_ENTRIES_SEEN,
  MAX_FILE_BYTES,
  MAX_TREE_LEVELS,
  overFileLimit,
  tooDeep,
  tooManyEntries,
} from './limits.ts';
import { inspect, isContentFault } from './read-untrusted.ts';
import { stampOf, type Stamp } from './stamps.ts';
import { forEachBounded } from './transfer.ts';

/** The top folder's own path. */
export const TOP = '.';
export const UNREADABLE = 'it cannot be read; check its permissions';

export type Found =
  | { readonly mode: 'file' | 'executable'; readonly size: number; readonly stamp: Stamp }
  | { readonly mode: 'symlink'; readonly size: number; readonly target: string };

export interface SurveyRules {
  /** Paths that are neither looked into nor reported. */
  readonly ignored: ReadonlySet<string>;
  /** Whether the limits are on this file. */
  readonly counts: (path: string) => boolean;
  /** Whether this path is kept even if it looks like a cache. */
  readonly isPrecious: (path: string) => boolean;
  readonly gitignores: Gitignores | undefined;
}

/** Why a path is not looked into: a reason to give, or null for none. Undefined if it is. */
type Skip = string | null | undefined;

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
    private readonly rules: SurveyRules,
  ) {}

  /** `paths` are relative to the folder, and none lies under another. */
  static async of(folder: string, paths: readonly string[], rules: SurveyRules): Promise<Survey> {
    // A missing folder is the caller's mistake, and must not pass for an empty one.
    if (!(await stat(folder)).isDirectory()) throw new Error(`${folder} is not a folder.`);
    const survey = new Survey(folder, rules);
    for (const path of paths) survey.skip(path, survey.start(path));
    while (survey.unlisted.length > 0) {
      const children: string[] = [];
      await forEachBounded(survey.unlisted.splice(0), async (path) =>
        survey.skip(path, await survey.list(path, children)),
      );
      await forEachBounded(children, (path) => survey.skip(path, survey.visit(path)));
    }
    return survey;
  }

  private start(path: string): Skip {
    if (path !== TOP) return this.obstacleBefore(path) ?? this.visit(path);
    this.unlisted.push(TOP);
    return undefined;
  }

  private obstacleBefore(path: string): string | undefined {
    if (!isTreePath(path)) return 'it is not a usable path inside the folder';
    for (const parent of parentsOf(path)) {
      const stats = inspect(join(this.folder, parent));
      if (stats === 'absent') break;
      if (stats === 'unreadable') return UNREADABLE;
      if (stats.isSymbolicLink()) return 'it lies behind a symbolic link';
    }
    return undefined;
  }

  private async list(path: string, children: string[]): Promise<Skip> {
    const names = await this.namesIn(path);
    if (!names) return UNREADABLE;
    const precious = this.rules.isPrecious(path);
    // An environment that was made in the top folder or in results/ must not take the work with it.
    if (path !== TOP && !(precious && !path.includes('/'))) {
      const reason = await folderProblem(this.folder, path, names, precious);
      if (reason !== undefined) return reason;
    }
    await this.rules.gitignores?.read(path, names);
    const parts = isEnvironment(names) ? ENVIRONMENT_PARTS : [];
    for (const name of names) {
      const child = path === TOP ? name : `${path}/${name}`;
      if (parts.includes(name)) this.skip(child, REASONS.environment);
      else children.push(child);
    }
    return undefined;
  }

  private async namesIn(path: string): Promise<string[] | undefined> {
    const folder = join(this.folder, path);
    const names: string[] = [];
    try {
      await access(folder, constants.R_OK | constants.X_OK);
      for await (const { name } of await opendir(folder, { bufferSize: 512 })) {
        if (++this.entriesSeen > MAX_ENTRIES_SEEN) throw tooManyEntries();
        names.push(name);
      }
      return names;
    } catch (error) {
      if (!isContentFault(error)) throw error;
      return undefined;
    }
  }

  private visit(path: string): Skip {
    const { ignored, isPrecious, gitignores } = this.rules;
    const precious = isPrecious(path);
    if (ignored.has(path) || (!precious && isNoise(path))) return null;
    const problem = nameProblem(path, precious);
    if (problem !== undefined) return problem;

    const stats = inspect(join(this.folder, path));
    if (stats === 'absent') return undefined;
    if (stats === 'unreadable') return UNREADABLE;
    const reason = gitignores?.reasonToDrop(path, stats);
    if (reason !== undefined) return reason;
    if (parentsOf(path).length >= MAX_TREE_LEVELS) throw tooDeep(path);

    if (stats.isSymbolicLink()) return this.visitLink(path);
    if (stats.isDirectory()) this.unlisted.push(path);
    else if (stats.isFile()) this.visitFile(path, stats);
    else return 'a pipe, socket or device is not kept';
    return undefined;
  }

  private visitFile(path: string, stats: Stats): void {
    const mode = stats.mode & constants.S_IXUSR ? 'executable' : 'file';
    this.add(path, { mode, size: stats.size, stamp: stampOf(stats) });
  }

  private visitLink(path: string): Skip {
    const target = readlinkSync(join(this.folder, path));
    const problem = linkProblem(path, target);
    if (!problem) this.add(path, { mode: 'symlink', size: Buffer.byteLength(target), target });
    return problem;
  }

  private add(path: string, found: Found): void {
    this.found.set(path, found);
    if (!this.rules.counts(path)) return;
    if (found.size > MAX_FILE_BYTES) throw overFileLimit(path, found.size);
    checkTreeSize((this.files += 1), (this.bytes += found.size));
  }

  private skip(path: string, reason: Skip): void {
    if (reason !== undefined) this.skipped.set(path, reason);
  }
}
