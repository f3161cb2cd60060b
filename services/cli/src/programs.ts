import { accessSync, constants } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import { Refusal } from '@replab/contracts';
import { install } from './system-packages.ts';

/** Debian puts nats-server in /usr/sbin, which is not on a user's PATH. */
const SYSTEM_FOLDERS = ['/usr/local/sbin', '/usr/sbin', '/sbin'];
const PACKAGES: Partial<Record<string, string>> = { flock: 'util-linux', setpriv: 'util-linux' };

/** Where a program that replab needs is installed. */
export function findProgram(name: string, env: NodeJS.ProcessEnv): string {
  const folders = [...(env['PATH'] ?? '').split(delimiter).filter(isAbsolute), ...SYSTEM_FOLDERS];
  const found = folders.map((folder) => join(folder, name)).find(isExecutable);
  if (found) return found;
  throw new Refusal(
    'machine-lacks',
    `replab needs ${name}, which is not installed.`,
    howToInstall(name),
  );
}

export function howToInstall(program: string): string {
  return install(PACKAGES[program] ?? program);
}

function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
