import { readdir, realpath, stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { localPathOf, manifestPathFor } from '@replab/audit';
import {
  isRefusal,
  isWithin,
  oneLine,
  plural,
  type AuditData,
  type Dataset,
  type Digest,
  type Problem,
  type Tree,
  type TreeEntry,
} from '@replab/contracts';
import type { Lab } from '@replab/host';
import { capture, getTree, hashOnly, putTree, readFile } from '@replab/workspace';

export type Snapshot = Pick<AuditData<'audit.requested'>, 'tree' | 'outside' | 'problem' | 'notes'>;

/** Other hidden entries, such as .env, must not enter a log that cannot forget. */
const HIDDEN_BUT_WANTED = ['.python-version', '.Rprofile', '.nvmrc'];
const ESSENTIALS =
  /^(.*manifest\.toml|requirements\.txt|pyproject\.toml|environment\.ya?ml|install\.r)$/i;

function isHidden(name: string): boolean {
  return name.startsWith('.') && !HIDDEN_BUT_WANTED.includes(name);
}

function unreadable(file: string): Problem {
  const message = `${oneLine(file)} cannot be read, or is a link that leads out of the paper's folder.`;
  return { mode: 'malformed-manifest', file, message, remedy: 'Make it a plain, readable file.' };
}

/** Stores what lies beside papers. Those of one folder are best asked for in a row. */
export class Snapshots {
  private last:
    { readonly folder: string; readonly files: Tree; readonly snapshot: Snapshot } | undefined;

  constructor(private readonly lab: Lab) {}

  /** Files that `earlier` holds are not sent again. */
  async of(paper: string, earlier: Digest | undefined): Promise<Snapshot> {
    const folder = dirname(paper);
    if (this.last?.folder !== folder || !this.last.files.has(basename(paper))) {
      this.last = { folder, ...(await this.store(paper, earlier)) };
    }
    const { files, snapshot } = this.last;
    const outside = await this.outside(paper, files);
    const manifest = manifestPathFor(basename(paper), await readdir(folder).catch(() => []));
    const problem =
      snapshot.problem ?? (manifest && !files.has(manifest) ? unreadable(manifest) : undefined);
    return { ...snapshot, ...outside, problem, notes: [...snapshot.notes, ...outside.notes] };
  }

  private async store(paper: string, earlier: Digest | undefined) {
    const { blobs } = this.lab.bus;
    const [folder, home] = [dirname(paper), await realpath(this.lab.home.root)];
    const names = (await readdir(folder).catch(() => [])).filter(
      (name) => name !== basename(paper),
    );
    const isHome = folder === (await realpath(homedir()).catch(() => ''));
    const isWanted = (name: string) => (isHome ? ESSENTIALS.test(name) : !isHidden(name));
    const accept = (path: string) =>
      path !== basename(paper) && path.split('/').some(isHidden) ? 'it is hidden' : undefined;
    const own = ['lab', 'projects', 'replab.toml'].map((name) =>
      relative(folder, join(home, name)),
    );
    const ignore = [...names.filter((name) => !isWanted(name)), ...own];
    const notes = isHome
      ? ['The paper lies in a home folder, so the files beside it were left out.']
      : [];
    try {
      const base = earlier === undefined ? undefined : await getTree(blobs, earlier);
      const { tree: seen, dropped } = await capture(blobs, folder, {
        base,
        ignore,
        accept,
        foreign: true,
      });
      // What cannot be read now must not be audited as it was before.
      const unseen = new Set(dropped.map(({ path }) => path));
      const tree = new Map([...seen].filter(([path]) => !isWithin(path, unseen)));
      const [first] = dropped;
      const more =
        dropped.length > 1
          ? ` So ${dropped.length > 2 ? 'were' : 'was'} ${plural(dropped.length - 1, 'other')}.`
          : '';
      if (first) notes.push(`${first.path} was left out: ${first.reason}.${more}`);
      return { files: tree, snapshot: { tree: await putTree(blobs, tree), notes } };
    } catch (error) {
      if (!isRefusal(error, 'too-large')) throw error;
      const remedy = 'Put the paper in a folder with only what it needs.';
      const problem = { mode: 'unreadable-paper', message: error.message, remedy } as const;
      const files = new Map<string, TreeEntry>();
      return { files, snapshot: { tree: await putTree(blobs, files), notes, problem } };
    }
  }

  /** A manifest is a stranger's, so it gets a neighbour's file only by knowing its digest, and no other at all. */
  private async outside(paper: string, files: Tree): Promise<Pick<Snapshot, 'outside' | 'notes'>> {
    const { blobs } = this.lab.bus;
    const taken = new Map<string, TreeEntry>();
    const notes = [];
    for (const [name, { uri, sha256 }] of await this.datasets(paper, files)) {
      const local = localPathOf(uri);
      if (local === undefined || files.has(join(local))) continue;
      const path = await realpath(resolve(dirname(paper), local)).catch(() => undefined);
      if (path === undefined || !(await stat(path)).isFile()) continue;
      const isNear = !relative(dirname(dirname(paper)), path)
        .split('/')
        .some((part) => part.startsWith('.'));
      const entryBy = async (store: typeof blobs) =>
        (await capture(store, dirname(path), { only: [basename(path)], foreign: true })).tree.get(
          basename(path),
        );
      const entry =
        isNear &&
        sha256 &&
        (await entryBy(hashOnly(blobs)))?.digest === sha256 &&
        (await entryBy(blobs));
      if (entry) taken.set(name, entry);
      else
        notes.push(
          `${oneLine(uri)} lies outside the paper's folder, and is read only from under that folder's parent, if it has the manifest's sha256.`,
        );
    }
    return { outside: taken.size > 0 ? await putTree(blobs, taken) : undefined, notes };
  }

  private async datasets(paper: string, files: Tree): Promise<[string, Dataset][]> {
    const path = manifestPathFor(basename(paper), files.keys());
    try {
      const bytes = path && (await readFile(this.lab.bus.blobs, files, path, 1024 ** 2));
      if (!bytes || !/datasets/i.test(Buffer.from(bytes).toString('latin1').replaceAll('\0', '')))
        return [];
      const { parseManifest } = await import('@replab/audit/manifest');
      return Object.entries(parseManifest(path, bytes).manifest.datasets);
    } catch {
      // The auditor will say what is wrong with it.
      return [];
    }
  }
}
