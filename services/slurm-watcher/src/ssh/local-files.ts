import { readFile } from 'node:fs/promises';
import { userInfo } from 'node:os';
import { resolve } from 'node:path';

/** A path from the settings. One that is not absolute starts at the home folder. */
export function localPath(typed: string, env: NodeJS.ProcessEnv): string {
  return resolve(env['HOME'] || userInfo().homedir, typed.replace(/^~(?=\/|$)/, '.'));
}

/** A text file, without what an editor on Windows adds to it. */
export async function readText(path: string): Promise<string> {
  return (await readFile(path, 'utf8')).replace(/^\uFEFF/, '').replaceAll('\r\n', '\n');
}
