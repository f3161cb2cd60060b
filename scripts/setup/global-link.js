import { existsSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { EXIT_FAILED, SetupError } from './report.js';

/**
 * To install a git URL with --global, npm links its temporary clone into place, and then deletes the
 * clone. It would report success, and leave a command that leads nowhere.
 *
 * @param {string} root
 */
export function refuseLinkedClone(root) {
  const { _PACOTE_NO_PREPARE_: preparing, npm_config_global_prefix: prefix = '' } = process.env;
  const place = join(prefix, 'lib', 'node_modules', 'replab');
  if (!preparing || !existsSync(place) || realpathSync(place) !== realpathSync(root)) return;
  throw new SetupError(
    'npm cannot install this package with --global straight from git. Run `npm pack URL`, then `npm install --global ./replab-*.tgz`.',
    EXIT_FAILED,
  );
}
