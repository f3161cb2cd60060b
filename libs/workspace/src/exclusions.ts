import { isTreePath, parentsOf } from '@replab/contracts';

const CACHES = new Set([
  '__pycache__',
  '.pytest_cache',
  '.mypy_cache',
  '.ruff_cache',
  '.ipynb_checkpoints',
  '.Rproj.user',
  '.DS_Store',
  '__MACOSX',
]);

/** A folder that holds one of these is a Python or conda environment. */
export const ENVIRONMENT_MARKERS = ['pyvenv.cfg', 'conda-meta'];
/** What to leave out when the environment was made in the top folder, among the real work. */
export const ENVIRONMENT_PARTS = [
  ...ENVIRONMENT_MARKERS,
  'bin',
  'include',
  'lib',
  'lib64',
  'share',
];
export const ENVIRONMENT_REASON = 'a virtual environment is not kept; setup.sh should build it';

/** Whether a path is left out without a word, because nobody would miss it. */
export function isNoise(path: string): boolean {
  return path === '.git' || CACHES.has(nameOf(path));
}

/** Why a path's name alone keeps it out of a tree, if it does. */
export function nameProblem(path: string): string | undefined {
  const name = nameOf(path);
  if (name === '.git') return "a nested repository's history is not kept, only its files";
  if (name === 'node_modules') return 'installed packages are not kept; setup.sh should get them';
  if (!isTreePath(path)) return 'its name is too long, reserved, or holds an unusable character';
  return undefined;
}

/**
 * Whether a link stays inside its tree. `..` may only lead the target, where it climbs real
 * folders; after a name it would climb from wherever another link had led. Every link of a tree
 * passes this test, so no chain of them gets out either.
 */
export function linkStaysInside(path: string, target: string): boolean {
  if (target.startsWith('/')) return false;
  const names = target.split('/').filter((name) => name !== '' && name !== '.');
  const firstName = names.findIndex((name) => name !== '..');
  const climbs = firstName === -1 ? names.length : firstName;
  return (
    climbs <= parentsOf(path).length &&
    (firstName === -1 || isTreePath(names.slice(firstName).join('/')))
  );
}

/** git will not check out a link under any name that some system could take for ".gitmodules". */
export function gitRefusesLinkAt(path: string): boolean {
  return /(^|\/)(\.gitmodules|(g[^/]{0,5})?~\d)/i.test(path.replace(/\p{Cf}/gu, ''));
}

function nameOf(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}
