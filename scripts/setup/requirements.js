import { spawnSync } from 'node:child_process';
import { ADMIN_FOLDERS, findProgram, pathFolders } from './programs.js';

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
 * A file or font, which is present when the program that looks such things up prints where.
 *
 * @param {'kpsewhich' | 'fc-list'} finder
 * @param {string} name
 * @param {string} debianPackage
 * @returns {Requirement}
 */
function resource(finder, name, debianPackage) {
  const isPresent = () => {
    const path = findProgram(finder, SANDBOX_FOLDERS);
    // Without HOME, the user's own fonts and TeX files stay as unseen as they are in a sandbox.
    const env = { PATH: SANDBOX_FOLDERS.join(':') };
    return path !== undefined && Boolean(spawnSync(path, [name], { env, encoding: 'utf8' }).stdout);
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

export const DOCUMENT_TOOLS =
  process.platform === 'linux'
    ? [
        program('pandoc', 'pandoc', SANDBOX_FOLDERS),
        program('xelatex', 'texlive-xetex', SANDBOX_FOLDERS),
        program('rsvg-convert', 'librsvg2-bin', SANDBOX_FOLDERS),
        resource('kpsewhich', 'adjustbox.sty', 'texlive-latex-extra'),
        resource('kpsewhich', 'lmodern.sty', 'lmodern'),
        resource('fc-list', 'DejaVu Serif', 'fonts-dejavu-core'),
        resource('fc-list', 'Droid Sans Fallback', 'fonts-droid-fallback'),
        resource('fc-list', 'WenQuanYi Micro Hei', 'fonts-wqy-microhei'),
      ]
    : [];

/** @type {Requirement} */
const PYTHON_VENV = {
  name: "Python's venv",
  debianPackage: 'python3-venv',
  isPresent: () =>
    spawnSync(findProgram('python3', SANDBOX_FOLDERS) ?? 'false', ['-c', 'import ensurepip'])
      .status === 0,
};

/** The tests render documents and read the pages back, and audit papers in Python and R. */
export const FOR_TESTS = [
  ...ESSENTIALS,
  ...DOCUMENT_TOOLS,
  program('pdftotext', 'poppler-utils'),
  PYTHON_VENV,
  program('Rscript', 'r-base-core', SANDBOX_FOLDERS),
];
