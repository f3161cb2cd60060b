import { join } from 'node:path';
import { isTreePath, parentsOf } from '@replab/contracts';
import { bytesOf, inspect, openRegular } from './read-untrusted.ts';

const NOISE = new Set([
  '__pycache__',
  '.pytest_cache',
  '.mypy_cache',
  '.ruff_cache',
  '.ipynb_checkpoints',
  '.Rproj.user',
  '.DS_Store',
  '__MACOSX',
]);

const CACHES = /(^|\/)(\.(cache|npm|hypothesis|dvc\/cache)|renv\/(cache|staging))$/;
const PACKAGES =
  /(^|\/)(node_modules|site-packages|\.(tox|nox|eggs|pixi)|renv\/(library|sandbox)|packrat\/lib(-R|-ext)?)$/;
/** How a CACHEDIR.TAG begins, by the Cache Directory Tagging Specification. */
const CACHE_SIGNATURE = 'Signature: 8a477f597d28d172789f06886806bc55';

/** A folder that holds one of these is a Python or conda environment. */
const ENVIRONMENT_MARKERS = ['pyvenv.cfg', 'conda-meta'];
/** What to leave out when the environment was made in the top folder, among the real work. */
export const ENVIRONMENT_PARTS = [
  ...ENVIRONMENT_MARKERS,
  'bin',
  'include',
  'lib',
  'lib64',
  'share',
  'CACHEDIR.TAG',
];

export const REASONS = {
  environment: 'a virtual environment is not kept; setup.sh should build it',
  packages: 'installed packages are not kept; setup.sh should get them',
  cache: 'a cache is not kept',
};

/** Whether a path is results/ or lies in it. */
export function isResult(path: string): boolean {
  return /^results(\/|$)/.test(path);
}

/** Whether a path is left out without a word, because nobody would miss it. */
export function isNoise(path: string): boolean {
  return path === '.git' || NOISE.has(nameOf(path));
}

/** Why a path's name alone keeps it out of a tree, if it does. A `precious` one is no cache. */
export function nameProblem(path: string, precious: boolean): string | undefined {
  const name = nameOf(path);
  if (name === '.git') return "a nested repository's history is not kept, only its files";
  if (PACKAGES.test(path)) return REASONS.packages;
  if (!precious && CACHES.test(path)) return REASONS.cache;
  if (!isTreePath(path)) return 'its name is too long, reserved, or holds an unusable character';
  return undefined;
}

export function isEnvironment(names: readonly string[]): boolean {
  return ENVIRONMENT_MARKERS.some((marker) => names.includes(marker));
}

/** Why the names in a folder keep all of it out of a tree, if they do. */
export async function folderProblem(
  top: string,
  path: string,
  names: readonly string[],
  precious: boolean,
): Promise<string | undefined> {
  if (isEnvironment(names)) return REASONS.environment;
  // R leaves this in each package that it installs, whatever the library is called.
  const mark = names.includes('Meta') && inspect(join(top, path, 'Meta', 'package.rds'));
  if (typeof mark === 'object' && names.includes('DESCRIPTION')) return REASONS.packages;
  if (precious || !names.includes('CACHEDIR.TAG')) return undefined;
  const tag = await openRegular(join(top, path, 'CACHEDIR.TAG'));
  const start = tag && (await bytesOf(tag, CACHE_SIGNATURE.length).finally(() => tag.close()));
  return start && Buffer.from(start).toString() === CACHE_SIGNATURE ? REASONS.cache : undefined;
}

export function linkProblem(path: string, target: string): string | undefined {
  if (gitRefusesLinkAt(path)) return 'git allows no link by this name';
  if (linkStaysInside(path, target)) return undefined;
  return 'a link is kept only if it is relative and stays inside the folder';
}

/**
 * Whether a link stays inside its tree. `..` may only lead the target, where it climbs real
 * folders; after a name it would climb from wherever another link had led. Every link of a tree
 * passes this test, so no chain of them gets out either.
 */
function linkStaysInside(path: string, target: string): boolean {
  if (target.startsWith('/')) return false;
  const names = target.split('/').filter((name) => name !== '' && name !== '.');
  const firstName = names.findIndex((name) => name !== '..');
  const climbs = firstName === -1 ? names.length : firstName;
  return (
    climbs <= parentsOf(path).length &&
    (firstName === -1 || isTreePath(names.slice(firstName).join('/')))
  );
}

/**
 * git will not check out a link under any name that some system could take for ".gitmodules". Of one
 * called ".gitattributes", it would read the target as attributes.
 */
function gitRefusesLinkAt(path: string): boolean {
  return /(^|\/)(\.gitmodules|\.gitattributes$|(g[^/]{0,5})?~\d)/i.test(
    path.replace(/\p{Cf}/gu, ''),
  );
}

function nameOf(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}
