import { userInfo } from 'node:os';
import { resolve } from 'node:path';

/** A path from the settings. One that is not absolute starts at the home folder. */
export function fromHome(typed: string, env: NodeJS.ProcessEnv): string {
  return resolve(env['HOME'] || userInfo().homedir, typed.replace(/^~(?=\/|$)/, '.'));
}
