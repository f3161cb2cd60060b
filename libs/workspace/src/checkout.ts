import { mkdir, readdir, symlink, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { isTreePath, oneLine, type Blobs, type Tree, type TreeEntry } from '@replab/contracts';
import { forEachFile, MAX_BUFFERED_BYTES } from './transfer.ts';

/** Puts one regular file of a tree at `destination`, where nothing is yet. */
export type Supply = (path: string, entry: TreeEntry, destination: string) => Promise<void>;

/** Writes a tree's files into a folder that is empty or does not exist yet. */
export async function checkout(
  blobs: Blobs,
  tree: Tree,
  folder: string,
  supply: Supply = (_, entry, destination) => download(blobs, entry, destination),
): Promise<void> {
  const invalid = [...tree.keys()].find((path) => !isTreePath(path));
  if (invalid !== undefined) throw new Error(`"${oneLine(invalid)}" is not a path in a tree.`);
  await mkdir(folder, { recursive: true });
  if ((await readdir(folder)).length > 0) throw new Error(`${folder} is not empty.`);

  // Every folder is made first and nothing is ever replaced, so no write can go through a link.
  for (const parent of new Set([...tree.keys()].map((path) => dirname(path)))) {
    await mkdir(join(folder, parent), { recursive: true });
  }
  await forEachFile(tree, async (path, entry) => {
    const destination = join(folder, path);
    if (entry.mode !== 'symlink') await supply(path, entry, destination);
    else await symlink(Buffer.from(await blobs.get(entry.digest)), destination);
  });
}

export async function download(blobs: Blobs, entry: TreeEntry, destination: string): Promise<void> {
  const { digest, size } = entry;
  const content = size > MAX_BUFFERED_BYTES ? blobs.stream(digest) : await blobs.get(digest);
  await writeFile(destination, content, { flag: 'wx', mode: permissionsOf(entry) });
}

export function permissionsOf({ mode }: TreeEntry): number {
  return mode === 'executable' ? 0o755 : 0o644;
}
