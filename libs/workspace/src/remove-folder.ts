import { randomUUID } from 'node:crypto';
import { chmod, lstat, readdir, rename, rmdir, unlink } from 'node:fs/promises';
import { unlessCode } from '@replab/contracts';
import { forEachBounded } from './transfer.ts';

/** A folder deeper than this is moved up first, or its paths would outgrow what the system takes. */
const MAX_RELATIVE_PATH_BYTES = 512;

const ignoreAbsent = unlessCode('ENOENT');

/**
 * Removes an agent's folder, whatever permissions, names and depth it left there. Links are
 * removed, never followed. A folder that is already gone is no error.
 */
export async function removeFolder(folder: string): Promise<void> {
  // With a final slash, the system would follow a link.
  const top = Buffer.from(folder.replace(/(?<=.)\/+$/, ''));
  const stats = await lstat(top).catch(ignoreAbsent);
  if (!stats) return;
  await (stats.isDirectory() ? removeTree(top, top) : unlink(top).catch(ignoreAbsent));
}

/** Paths are bytes, because a name need not be valid UTF-8. */
async function removeTree(folder: Buffer, top: Buffer): Promise<void> {
  // An empty mount point may belong to another user, and can be removed all the same.
  await chmod(folder, 0o700).catch(() => undefined);
  if (folder.length - top.length > MAX_RELATIVE_PATH_BYTES) {
    await rename(folder, child(top, Buffer.from(randomUUID())));
    return;
  }
  const list = async () =>
    (await readdir(folder, { withFileTypes: true, encoding: 'buffer' }).catch(ignoreAbsent)) ?? [];
  for (let entries = await list(); entries.length > 0; entries = await list()) {
    await forEachBounded(
      entries.filter((entry) => !entry.isDirectory()),
      ({ name }) => unlink(child(folder, name)).catch(ignoreAbsent),
    );
    for (const entry of entries) {
      if (entry.isDirectory()) await removeTree(child(folder, entry.name), top);
    }
  }
  await rmdir(folder).catch(ignoreAbsent);
}

function child(folder: Buffer, name: Buffer): Buffer {
  return Buffer.concat([folder, Buffer.from('/'), name]);
}
