import { readFileSync } from 'node:fs';
import { isAbsolute, join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const BUNDLE = join(ROOT, 'services', 'cli', 'bundle');
/** The `Contents` of the command's bundle, written once it is whole. */
export const CONTENTS = join(BUNDLE, 'contents.json');

/** These look for files or optional packages of their own as they run. No short command loads them. */
export const LEFT_OUT = /^(dockerode|ssh2|unpdf|pg$|jsonc-parser|@electric-sql\/pglite)/;

/**
 * @typedef {object} Contents
 * @property {string[]} files What was written.
 * @property {string[]} modules What went into it, from the root.
 * @property {string[]} imports What it imports that was left out.
 */

/**
 * @param {import('rolldown').RolldownOutput[]} built
 * @returns {Contents}
 */
export function contentsOf(built) {
  const chunks = built.flatMap(({ output }) => output).filter((file) => file.type === 'chunk');
  const modules = chunks.flatMap(({ moduleIds }) => moduleIds).filter((id) => isAbsolute(id));
  const imports = chunks.flatMap(({ code }) =>
    [...code.matchAll(/\b(?:require\(|import\(|from )"([^"]+)"/g)].map(([, name = '']) => name),
  );
  return {
    files: chunks.map(({ fileName }) => fileName),
    modules: [...new Set(modules)].map((path) => relative(ROOT, path)),
    imports: [...new Set(imports)].filter((name) => LEFT_OUT.test(name)),
  };
}

/** @param {string} path */
export function readJson(path) {
  return JSON.parse(readFileSync(path, 'utf8'));
}

/**
 * The package that an import names: `@a/b` for `@a/b/c.js`.
 *
 * @param {string} specifier
 */
export function packageOf(specifier) {
  return specifier.split('/', specifier.startsWith('@') ? 2 : 1).join('/');
}
