import { mkdir, symlink, writeFile } from 'node:fs/promises';
import { dirname, join, normalize } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { explain, isWithin } from '@replab/contracts';
import { checkTreeSize } from '@replab/workspace';
import { tarReader, type Bytes, type Extract } from '@replab/workspace/tar';

/** Unpacks the files and links into an empty folder. Links are made last, so nothing goes through one. */
export async function unpack(archive: Bytes, folder: string): Promise<void> {
  const { input, members } = tarReader();
  const [read, written] = await Promise.allSettled([
    pipeline(archive, input),
    write(members, folder),
  ]);
  // Either's failure brings down the other, with an error that says nothing.
  const errors = [read, written].flatMap((part) =>
    part.status === 'rejected' ? [part.reason as unknown] : [],
  );
  if (errors.length > 0)
    throw errors.find((error) => !/destroyed|premature/i.test(explain(error))) ?? errors[0];
}

async function write(entries: Extract, folder: string): Promise<void> {
  const links = new Map<string, string>();
  let [files, bytes] = [0, 0];
  const placeFor = async (path: string) => {
    await mkdir(join(folder, dirname(path)), { recursive: true });
    return join(folder, path);
  };
  for await (const entry of entries) {
    const { name, type, size, mode, linkname } = entry.header;
    const path = normalize(name);
    const isInside = !/^(\/|\.\.?(\/|$))/.test(path);
    if (type !== 'directory') checkTreeSize(++files, (bytes += size));
    if (isInside && type === 'symlink') links.set(path, linkname);
    if (isInside && type === 'file') {
      await writeFile(await placeFor(path), entry as Bytes, { mode: mode & 0o100 ? 0o755 : 0o644 });
    } else entry.resume();
  }
  for (const [path, target] of links) {
    if (!isWithin(dirname(path), links)) await symlink(target, await placeFor(path));
  }
}
