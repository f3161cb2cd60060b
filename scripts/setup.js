// Makes a fresh clone ready to use. It runs before any dependency is installed, so it has none.
import { fileURLToPath } from 'node:url';
import { compile } from './setup/compile.js';
import { refuseLinkedClone } from './setup/global-link.js';
import { ensureNodeModules } from './setup/node-modules.js';
import { checkNodeVersion } from './setup/node-version.js';
import { say, SetupError } from './setup/report.js';
import { FOR_TESTS } from './setup/requirements.js';
import { ensureSystemTools } from './setup/system-tools.js';

const root = fileURLToPath(new URL('..', import.meta.url));

try {
  checkNodeVersion(root);
  const forTests = { neededBy: 'The tests', essentials: FOR_TESTS, documentTools: [] };
  // Making the package needs none of the system's tools, and must not install any.
  const isPacking = process.argv.includes('--package');
  if (isPacking) refuseLinkedClone(root);
  else ensureSystemTools(process.argv.includes('--tests') ? forTests : {});
  const installed = ensureNodeModules(root);
  compile(root, { announce: installed });
  if (isPacking) await (await import('./package/finish.js')).finishPackage();
} catch (error) {
  if (!(error instanceof SetupError)) throw error;
  say(error.message);
  process.exitCode = error.exitCode;
}
