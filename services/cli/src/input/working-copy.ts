import { gitIn, recordsOf } from './git.ts';

/** What git knows of a folder. Paths are relative to that folder. */
export interface WorkingCopy {
  readonly commit: string;
  /** Added, changed or removed since that commit. */
  readonly uncommitted: string[];
  readonly ignored: string[];
  readonly submodules: string[];
}

/** Undefined when no commit that git can read holds any of the folder's files. */
export async function inspectWorkingCopy(folder: string): Promise<WorkingCopy | undefined> {
  const git = await gitIn(folder);
  const files = recordsOf(await git('ls-tree', '-r', '-z', 'HEAD').catch(() => ''));
  if (files.length === 0) return undefined;
  const commit = (await git('rev-parse', 'HEAD')).trim();
  const prefix = (await git('rev-parse', '--show-prefix')).replace(/\n$/, '');

  // A downloaded folder brings its own git settings, and `git status` runs the filters they name.
  const settings = recordsOf(await git('config', '--list', '--name-only', '-z'));
  const filters = settings.filter((key) => key.startsWith('filter.'));
  const unfiltered = await gitIn(folder, {
    config: Object.fromEntries(filters.map((key) => [key, ''])),
  });
  const status = await unfiltered(
    ...['status', '--porcelain', '-z', '--no-renames', '--ignore-submodules=dirty'],
    ...['--untracked-files=normal', '--ignored=matching', '--', '.'],
  );
  const paths = (ignored: boolean) =>
    recordsOf(status)
      .filter((record) => record.startsWith('!!') === ignored)
      .map((record) => record.slice('XY '.length + prefix.length).replace(/\/$/, ''));

  return {
    commit,
    uncommitted: paths(false),
    ignored: paths(true),
    submodules: files.flatMap((record) => /^160000 [^\t]*\t(.*)$/s.exec(record)?.[1] ?? []),
  };
}
