import { join } from 'node:path';
import { succeeds } from './programs.js';
import { EXIT_FAILED, say, SetupError } from './report.js';

/**
 * Compiles whatever has changed.
 *
 * @param {string} root
 * @param {{ announce: boolean }} options
 */
export function compile(root, { announce }) {
  if (announce) say('Compiling.');
  const tsc = join(root, 'node_modules/typescript/bin/tsc');
  if (succeeds([process.execPath, tsc, '--build'], { cwd: root })) return;
  throw new SetupError(
    'The source does not compile. Put right what the messages above name, then run `npm run setup`.',
    EXIT_FAILED,
  );
}
