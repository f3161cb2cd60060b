import { readFile } from 'node:fs/promises';

/** A text file, without what an editor on Windows adds to it. */
export async function readText(path: string): Promise<string> {
  return (await readFile(path, 'utf8')).replace(/^\uFEFF/, '').replaceAll('\r\n', '\n');
}
