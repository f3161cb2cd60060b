export interface PaperFiles {
  readonly paths: readonly string[];
  read(path: string): Uint8Array | undefined;
}

const MAX_REQUIREMENT_FILES = 50;
const MAX_MODULES = 200;

/** Beside the paper, or where Binder keeps them. */
export const FOLDERS = ['', 'binder/', '.binder/'];
const DECLARATION =
  /^(\.?binder\/)?(pyproject\.toml|environment\.ya?ml|install\.r|package\.json|\.python-version|runtime\.txt|requirements\.txt)$/i;
const REQUIREMENTS = /(req|constraint|dep|(^|\/)(base|common|core|dev|test|docs?|extras?)\.)/i;
const NOT_THE_AUTHORS = /(^|\/)(\.(?!binder\/)[^/]*|venv|site-packages|node_modules|__pycache__)\//;

/** The files of a paper's folder that `inferManifest` may ask for. */
export function filesToRead(paths: readonly string[]): string[] {
  const depth = (path: string) => path.split('/').length;
  const own = paths
    .filter((path) => !NOT_THE_AUTHORS.test(path))
    .sort((a, b) => depth(a) - depth(b) || (a < b ? -1 : 1));
  return [
    ...new Set([
      ...own.filter((path) => DECLARATION.test(path)),
      ...own
        .filter((path) => /\.(txt|in)$/i.test(path) && REQUIREMENTS.test(path))
        .slice(0, MAX_REQUIREMENT_FILES),
      ...own.filter((path) => path.endsWith('.py')).slice(0, MAX_MODULES),
    ]),
  ];
}

export function folderOf(path: string): string {
  return path.slice(0, path.lastIndexOf('/') + 1);
}

/** Undefined if it leads out of the paper's folder. */
export function resolvePath(folder: string, relative: string): string | undefined {
  if (/^([\\/]|[a-z]+:)/i.test(relative)) return undefined;
  const parts: string[] = [];
  for (const part of (folder + relative).split(/[\\/]/)) {
    if (part === '..') {
      if (parts.pop() === undefined) return undefined;
    } else if (part !== '' && part !== '.') parts.push(part);
  }
  return parts.join('/');
}
