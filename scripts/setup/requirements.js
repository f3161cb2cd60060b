import { existsSync } from 'node:fs';
import { ADMIN_FOLDERS, findProgram, pathFolders, succeeds } from './programs.js';

/**
 * @typedef {object} Requirement
 * @property {string} name What the user is told is missing.
 * @property {string} debianPackage
 * @property {() => boolean} isPresent
 */

/** Documents are rendered in a sandbox, which sees these folders and not the user's PATH. */
const SANDBOX_FOLDERS = [...ADMIN_FOLDERS, '/usr/local/bin', '/usr/bin', '/bin'];

/**
 * @param {string} name
 * @param {string} debianPackage
 * @param {readonly string[]} folders
 * @returns {Requirement}
 */
function program(name, debianPackage, folders = pathFolders()) {
  return { name, debianPackage, isPresent: () => findProgram(name, folders) !== undefined };
}

/**
 * @param {string} name
 * @param {string} debianPackage
 * @returns {Requirement}
 */
function texFile(name, debianPackage) {
  const isPresent = () => {
    const kpsewhich = findProgram('kpsewhich', SANDBOX_FOLDERS);
    return kpsewhich !== undefined && succeeds([kpsewhich, name], { silent: true });
  };
  return { name, debianPackage, isPresent };
}

const GIT = program('git', 'git');

/** A lab runs only on Linux. Elsewhere the command line drives a remote one, and needs only git. */
export const ESSENTIALS =
  process.platform === 'linux'
    ? [
        GIT,
        program('nats-server', 'nats-server', [...pathFolders(), ...ADMIN_FOLDERS]),
        program('bwrap', 'bubblewrap'),
        program('flock', 'util-linux'),
        program('setpriv', 'util-linux'),
      ]
    : [GIT];

/** @type {Requirement[]} */
export const DOCUMENT_TOOLS =
  process.platform === 'linux'
    ? [
        program('pandoc', 'pandoc', SANDBOX_FOLDERS),
        program('xelatex', 'texlive-xetex', SANDBOX_FOLDERS),
        program('rsvg-convert', 'librsvg2-bin', SANDBOX_FOLDERS),
        texFile('lmodern.sty', 'lmodern'),
        {
          name: 'a CJK font',
          debianPackage: 'fonts-droid-fallback',
          isPresent: () => existsSync('/usr/share/fonts/truetype/droid/DroidSansFallbackFull.ttf'),
        },
      ]
    : [];
