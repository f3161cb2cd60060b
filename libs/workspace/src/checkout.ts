import { mkdir, readdir, symlink, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { isTreePath, oneLine, type Blobs, type Tree } from '@replab/contracts';
import { forEachBounded, MAX_BUFFERED_BYTES } from './transfer.ts';

/** Writes a tree's files into a folder that is empty or does not exist yet. */
export async function checkout(blobs: Blobs, tree: Tree, folder: string): Promise<void> {
  const invalid = [...tree.keys()].find((path) => !isTreePath(path));
  if (invalid !== undefined) throw new Error(`"${oneLine(invalid)}" is not a path in a tree.`);
  await mkdir(folder, { recursive: true });
  if ((await readdir(folder)).length > 0) throw new Error(`${folder} is not empty.`);

  // Every folder is made first and nothing is ever replaced, so no write can go through a link.
  for (const parent of new Set([...tree.keys()].map((path) => dirname(path)))) {
    await mkdir(join(folder, parent), { recursive: true });
  }
  await forEachBounded(tree, async ([path, { mode, digest, size }]) => {
    const destination = join(folder, path);
    if (mode === 'symlink') {
      await symlink(Buffer.from(await blobs.get(digest)), destination);
      return;
    }
    const content = size > MAX_BUFFERED_BYTES ? blobs.stream(digest) : await blobs.get(digest);
    await writeFile(destination, content, {
      flag: 'wx',
      mode: mode === 'executable' ? 0o755 : 0o644,
    });
  });
}
