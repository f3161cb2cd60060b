import { spawnSync } from 'node:child_process';
import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';

/** @typedef {readonly [string, ...string[]]} Command */

/** Debian keeps nats-server in one of these, and leaves them off an ordinary user's PATH. */
export const ADMIN_FOLDERS = ['/usr/local/sbin', '/usr/sbin', '/sbin'];

export function pathFolders() {
  return (process.env['PATH'] ?? '').split(delimiter).filter((folder) => isAbsolute(folder));
}

/**
 * @param {string} name
 * @param {readonly string[]} folders
 */
export function findProgram(name, folders = pathFolders()) {
  const file = process.platform === 'win32' ? `${name}.exe` : name;
  return folders.map((folder) => join(folder, file)).find(isProgram);
}

/** @param {string} path */
function isProgram(path) {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/**
 * Runs a command and tells whether it succeeded. Whatever is shown goes to standard error, which
 * keeps standard output for the command that follows the set-up.
 *
 * @param {Command} command
 * @param {{ cwd?: string, show?: 'all' | 'errors' | 'nothing' }} options
 */
export function succeeds([program, ...words], { cwd, show = 'all' } = {}) {
  const output = show === 'all' ? process.stderr.fd : 'ignore';
  const errors = show === 'nothing' ? 'ignore' : process.stderr.fd;
  const result = spawnSync(program, words, { cwd, stdio: ['ignore', output, errors] });
  if (result.error && show !== 'nothing') process.stderr.write(`${result.error.message}\n`);
  return result.status === 0;
}
