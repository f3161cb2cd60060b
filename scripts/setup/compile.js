import { join } from 'node:path';
import { succeeds } from './programs.js';
import { EXIT_FAILED, say, SetupError } from './report.js';

/**
 * Compiles whatever has changed, and bundles the command.
 *
 * @param {string} root
 * @param {{ announce: boolean }} options
 */
export function compile(root, { announce }) {
  if (announce) say('Compiling.');
  const tsc = join(root, 'node_modules/typescript/bin/tsc');
  const steps = [[tsc, '--build'], [join(root, 'scripts/bundle.js')]];
  if (steps.every((words) => succeeds([process.execPath, ...words], { cwd: root }))) return;
  throw new SetupError(
    'The source does not compile. Put right what the messages above name, then run `npm run setup`.',
    EXIT_FAILED,
  );
}
