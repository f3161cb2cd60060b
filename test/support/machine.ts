import { existsSync } from 'node:fs';
import { join } from 'node:path';

export const SYSTEM_PATH = '/usr/sbin:/usr/bin:/sbin:/bin:/usr/local/sbin:/usr/local/bin';

export function locate(name: string, path = SYSTEM_PATH): string | undefined {
  return path
    .split(':')
    .map((folder) => join(folder, name))
    .find((candidate) => existsSync(candidate));
}

/** Prints why a suite skips, if there is a reason. In CI nothing may skip, so it throws. */
export function skipping(what: string, reason: string | undefined): string | undefined {
  if (reason === undefined) return undefined;
  if (process.env['CI']) throw new Error(`The ${what} tests must run in CI, but ${reason}.`);
  console.warn(`SKIPPING the ${what} tests, because ${reason}.`);
  return reason;
}
