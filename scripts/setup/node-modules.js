import { existsSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { succeeds } from './programs.js';
import { EXIT_FAILED, say, SetupError } from './report.js';

/** @typedef {Record<string, { version?: string, integrity?: string, optional?: boolean }>} Packages */

/** The includes overrule NODE_ENV and a user's `omit`: the compiler is a development dependency. */
const NPM_CI = ['ci', '--ignore-scripts', '--include=dev', '--include=optional'];
/** An npm that runs this script hands down its own options, as from `npm pack --dry-run`. */
const HERE = ['--global=false', '--location=project', '--dry-run=false'];
const QUIETLY = ['--no-audit', '--no-fund', '--loglevel=error'];
const CLAUDE_CODE = `node_modules/@anthropic-ai/claude-code-${process.platform}-${process.arch}`;

/**
 * Installs the locked dependencies unless they are there already, and tells whether it did.
 *
 * @param {string} root
 */
export function ensureNodeModules(root) {
  const locked = readPackages(join(root, 'package-lock.json'));
  if (locked === undefined) {
    throw new SetupError(
      'package-lock.json is missing or damaged. Restore it with `git checkout -- package-lock.json`.',
      EXIT_FAILED,
    );
  }
  if (isInstalled(root, locked) && !lacksClaudeCode(root, locked)) return false;

  say('Installing the npm packages.');
  if (!succeeds([...npm(), ...NPM_CI, ...HERE, ...QUIETLY], { cwd: root })) {
    throw new SetupError(
      "`npm ci` failed; its messages are above. Check the network and the disk's free space, then run `npm run setup`.",
      EXIT_FAILED,
    );
  }
  if (lacksClaudeCode(root, locked)) {
    say(
      "Warning: npm did not install Claude Code's program, so only `command:` agents can run. Run `npm run setup` to try again.",
    );
  }
  return true;
}

/**
 * npm lists what it installed as its last act, so an interrupted install has no list. Going by that
 * list also accepts what a developer has added with `npm install`.
 *
 * @param {string} root
 * @param {Packages} locked
 */
function isInstalled(root, locked) {
  const installed = readPackages(join(root, 'node_modules/.package-lock.json'));
  if (installed === undefined) return false;
  return Object.entries(locked).every(([path, wanted]) => {
    if (!path.includes('node_modules/')) return true;
    const found = installed[path];
    if (found === undefined) return wanted.optional === true;
    const isSame = found.version === wanted.version && found.integrity === wanted.integrity;
    return isSame && existsSync(join(root, path));
  });
}

/**
 * The program comes in an optional package, and npm says nothing when one of those fails.
 *
 * @param {string} root
 * @param {Packages} locked
 */
function lacksClaudeCode(root, locked) {
  if (process.platform !== 'linux' || !(CLAUDE_CODE in locked)) return false;
  return !['', '-musl'].some((libc) => existsSync(join(root, CLAUDE_CODE + libc, 'claude')));
}

/**
 * @param {string} path
 * @returns {Packages | undefined}
 */
function readPackages(path) {
  try {
    return JSON.parse(readFileSync(path, 'utf8')).packages;
  } catch {
    return undefined;
  }
}

/**
 * The npm that started this script, if one did.
 *
 * @returns {import('./programs.js').Command}
 */
function npm() {
  const script = process.env['npm_execpath'] ?? '';
  return basename(script) === 'npm-cli.js' ? [process.execPath, script] : ['npm'];
}
