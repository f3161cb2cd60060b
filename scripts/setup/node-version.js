import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { EXIT_MACHINE_LACKS, SetupError } from './report.js';

/**
 * npm only warns about `engines`, and an old Node would fail much later and less clearly.
 *
 * @param {string} root
 * @param {string} version
 */
export function checkNodeVersion(root, version = process.versions.node) {
  /** @type {{ engines: { node: string } }} */
  const { engines } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
  if (engines.node.split('||').some((range) => satisfies(version, range.trim()))) return;
  throw new SetupError(
    `This is Node ${version}, and replab needs ${engines.node}. Install one of those from https://nodejs.org and try again.`,
    EXIT_MACHINE_LACKS,
  );
}

/**
 * @param {string} version
 * @param {string} range Of the form `^20.19.0` or `>=24`.
 */
function satisfies(version, range) {
  const lowest = range.replace(/^(\^|>=)/, '');
  const isRecentEnough = version.localeCompare(lowest, 'en', { numeric: true }) >= 0;
  return isRecentEnough && (range.startsWith('>=') || parseInt(version) === parseInt(lowest));
}
