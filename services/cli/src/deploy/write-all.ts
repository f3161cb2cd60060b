import { existsSync } from 'node:fs';
import { mkdir, open, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { explain, Refusal } from '@replab/contracts';

export const SECRET = 0o600;
export const PUBLIC = 0o644;

export type File = readonly [name: string, text: string, mode: number];

/** Writes all of the files or none. Only their owner can enter the `privateFolders`. */
export async function writeAll(
  folder: string,
  files: readonly File[],
  privateFolders: readonly string[] = [],
): Promise<void> {
  const taken = files.map(([name]) => join(folder, name)).find((path) => existsSync(path));
  if (taken) {
    const remedy = 'Choose another folder. New files would lock out all who hold the old ones.';
    throw new Refusal('name-taken', `${taken} exists, and nothing was written.`, remedy);
  }
  const written: string[] = [];
  try {
    await mkdir(folder, { recursive: true });
    for (const name of privateFolders)
      await mkdir(join(folder, name), { recursive: true, mode: 0o700 });
    for (const [name, text, mode] of files) {
      const path = join(folder, name);
      await mkdir(dirname(path), { recursive: true });
      const file = await open(path, 'wx', mode);
      written.push(path);
      await file.writeFile(text).finally(() => file.close());
    }
  } catch (cause) {
    for (const path of written) await rm(path, { force: true });
    const message = `Cannot write to ${folder} (${explain(cause)}).`;
    throw new Refusal('machine-lacks', message, 'Choose a folder that you may write to.', {
      cause,
    });
  }
}
