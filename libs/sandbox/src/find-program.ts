import { access, constants, stat } from 'node:fs/promises';
import { delimiter, isAbsolute, join } from 'node:path';
import { SYSTEM_PATH } from './runtime.ts';

/** The path of a program on `env`'s PATH. The current folder, which may be a project's, is never searched. */
export async function findProgram(
  name: string,
  env: NodeJS.ProcessEnv,
): Promise<string | undefined> {
  const folders = (env['PATH'] ?? SYSTEM_PATH).split(delimiter);
  for (const path of folders.filter(isAbsolute).map((folder) => join(folder, name))) {
    try {
      await access(path, constants.X_OK);
      if ((await stat(path)).isFile()) return path;
    } catch {
      // It may be in the next folder.
    }
  }
  return undefined;
}
