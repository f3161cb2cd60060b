import { homedir, userInfo } from 'node:os';
import { isAbsolute, resolve } from 'node:path';

/** A path from the settings. One that is not absolute starts at the home folder. */
export function fromHome(typed: string, env: NodeJS.ProcessEnv): string {
  return resolve(env['HOME'] || userInfo().homedir, typed.replace(/^~(?=\/|$)/, '.'));
}

/** Undefined unless it starts with / or ~/. Commands run in any folder, so any other would name another file each time. */
export function fullPath(typed: string, env: NodeJS.ProcessEnv): string | undefined {
  const path = typed.replace(/^~(?=\/)/, () => env['HOME'] ?? homedir());
  return isAbsolute(path) ? path : undefined;
}
