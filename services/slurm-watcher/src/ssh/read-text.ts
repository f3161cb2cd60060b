import { readFile } from 'node:fs/promises';
import { decodeText } from '@replab/contracts';

/** A text file, however Windows has saved it. */
export async function readText(path: string): Promise<string> {
  return decodeText(await readFile(path));
}
