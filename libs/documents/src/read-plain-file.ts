import { constants } from 'node:fs';
import { open, realpath } from 'node:fs/promises';
import { join, resolve, sep } from 'node:path';
import { buffer } from 'node:stream/consumers';

export interface PlainFile {
  /** The start of the file, when it is longer than was asked for. */
  readonly bytes: Buffer;
  readonly whole: boolean;
}

/**
 * A regular file in an untrusted folder in which nothing is running. Null when the path is
 * missing, leaves the folder, passes through a link, or names anything but a file.
 */
export async function readPlainFile(
  folder: string,
  path: string,
  maxBytes: number,
): Promise<PlainFile | null> {
  const root = await realpath(folder);
  const target = resolve(root, path);
  if (!target.startsWith(join(root, sep))) return null;
  if ((await realpath(target).catch(() => null)) !== target) return null;

  // Without O_NONBLOCK, opening a named pipe would wait for ever.
  const flags = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;
  const file = await open(target, flags).catch(() => null);
  if (file === null) return null;
  try {
    const stats = await file.stat();
    if (!stats.isFile()) return null;
    const bytes = await buffer(file.createReadStream({ end: maxBytes - 1, autoClose: false }));
    return { bytes, whole: stats.size <= maxBytes };
  } finally {
    await file.close();
  }
}
