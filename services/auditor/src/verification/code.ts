import { decodeText, ownerOf, sameEntry, type Blobs, type Tree } from '@replab/contracts';
import { isCode } from '@replab/evidence';

const MAX_FILES = 2000;
const MAX_FILE_BYTES = 256 * 1024;

/** The text of the code that verification runs, by path. */
export interface Code {
  readonly all: ReadonlyMap<string, string>;
  /** What the Assistant has written or changed. */
  readonly own: ReadonlyMap<string, string>;
}

/** False for the plan, comments, reviews and reports. */
export function mayBearOnRun(path: string): boolean {
  return ownerOf(path) === 'ra' && !path.startsWith('reports/');
}

export async function readCode(blobs: Blobs, tree: Tree, supplied: Tree): Promise<Code> {
  const isOwn = (path: string) => !sameEntry(tree.get(path), supplied.get(path));
  const files = [...tree]
    .filter(([path]) => mayBearOnRun(path) && isCode(path))
    .filter(([, { size, mode }]) => size <= MAX_FILE_BYTES && mode !== 'symlink')
    .sort(([a], [b]) => Number(isOwn(b)) - Number(isOwn(a)))
    .slice(0, MAX_FILES);
  const all = new Map<string, string>();
  for (const [path, { digest }] of files) all.set(path, decodeText(await blobs.get(digest)));
  return { all, own: new Map([...all].filter(([path]) => isOwn(path))) };
}
