import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { explain, oneLine, Refusal } from '@replab/contracts';
import { conceal, PROTOCOLS, type Remote } from './git-url.ts';
import { gitIn, recordsOf, type Git } from './git.ts';
import { checkTotal } from './store-files.ts';

/** Outranks the repository's own attributes, so that each file has the commit's very bytes. */
const EXACT_BYTES = '* -text -filter -ident -working-tree-encoding\n';

export interface Clone {
  readonly revision: string;
  /** The paths of submodules, which are not fetched. */
  readonly submodules: string[];
}

/** Writes the files of one commit into an empty folder. */
export async function clone(remote: Remote, folder: string): Promise<Clone> {
  const git = await gitIn(folder, { protocols: PROTOCOLS, config: { 'core.symlinks': 'true' } });
  await git('init', '--quiet');
  await mkdir(join(folder, '.git/info'), { recursive: true });
  await writeFile(join(folder, '.git/info/attributes'), EXACT_BYTES);
  try {
    const revision = await fetchCommit(git, remote);
    const entries = recordsOf(await git('ls-tree', '-r', '-l', '-z', revision)).map((record) => {
      const [, type, size, path = ''] = /^\d+ (\w+) \w+ +(\S+)\t(.*)$/s.exec(record) ?? [];
      return { type, size: Number(size) || 0, path };
    });
    checkTotal(entries);
    await git('checkout', '--progress', '--detach', revision);
    const submodules = entries.filter(({ type }) => type === 'commit').map(({ path }) => path);
    return { revision, submodules };
  } catch (error) {
    throw error instanceof Refusal ? error : notFetched(remote, explain(error));
  }
}

async function fetchCommit(git: Git, { url, shown, ref }: Remote): Promise<string> {
  const commit = async (name: string) =>
    (await git('rev-parse', '--quiet', '--verify', `${name}^{commit}`)).trim();
  const fetch = (...args: string[]) => git('fetch', '--progress', '--no-tags', ...args);
  try {
    await fetch('--depth=1', '--', url, ref ?? 'HEAD');
    return await commit('FETCH_HEAD');
  } catch (error) {
    const complaint = explain(error);
    // A plain web server cannot give one commit alone.
    if (complaint.includes('does not support shallow')) {
      await fetch('--', url, ref ?? 'HEAD');
      return commit('FETCH_HEAD');
    }
    if (!/find remote ref|not our ref|unadvertised object/.test(complaint)) throw error;
  }
  // An abbreviated commit, and on some servers a whole one, is found only in the full history.
  if (ref !== undefined && /^[\da-f]{7,64}$/i.test(ref)) {
    await fetch('--', url, '+refs/heads/*:refs/remotes/origin/*', '+refs/tags/*:refs/tags/*');
    const found = await commit(ref);
    if (found !== '') return found;
  }
  const missing = ref === undefined ? 'default branch' : `branch, tag or commit "${oneLine(ref)}"`;
  throw new Refusal(
    'not-found',
    `The repository ${shown} has no ${missing}.`,
    'Name one that it has, after a "#" at the end of the address.',
  );
}

function notFetched(remote: Remote, complaint: string): Refusal {
  const lines = conceal(complaint, remote).split(/[\r\n]+/);
  const reason = lines.find((line) => /^(fatal|error|ssh):|denied|failed/.test(line)) ?? lines[0];
  return new Refusal(
    'bad-input',
    `The code at ${remote.shown} could not be fetched (${oneLine(reason ?? '', 300)}).`,
    'Check the address and your access to it. replab never asks for a password: if one is needed, clone the code yourself and give --code the folder.',
  );
}
