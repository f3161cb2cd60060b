import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { packageOf, readJson, ROOT } from './contents.js';

/**
 * What an installed package needs beside it, each in a range that a workspace asks for.
 *
 * @param {Pick<import('./contents.js').Contents, 'modules' | 'imports'>} contents
 * @returns {Record<string, string>}
 */
export function dependenciesOf({ modules, imports }) {
  /** @type {[string, string][]} */
  const declared = ['libs', 'services'].flatMap((group) =>
    readdirSync(join(ROOT, group)).flatMap((name) =>
      Object.entries(readJson(join(ROOT, group, name, 'package.json')).dependencies ?? {}),
    ),
  );
  // The highest comes last, and so counts.
  const ranges = new Map(
    declared.sort(([, a], [, b]) => a.localeCompare(b, 'en', { numeric: true })),
  );
  const sought = modules.filter((path) => !path.includes('node_modules/')).flatMap(soughtBy);
  const names = [
    ...imports.map(packageOf),
    // A package for one processor has its parent's name, and more.
    ...[...ranges.keys()].filter((name) =>
      sought.some((text) => packageOf(text) === name || text.startsWith(`${name}-`)),
    ),
  ];
  return Object.fromEntries(names.sort().map((name) => [name, ranges.get(name) ?? '*']));
}

/**
 * A module that calls `createRequire` may look for any package that it names outside its imports.
 *
 * @param {string} path
 */
function soughtBy(path) {
  const code = readFileSync(join(ROOT, path), 'utf8');
  if (!code.includes('createRequire(')) return [];
  return [...code.matchAll(/(?<!from )['`](@?[a-z][^'`\s]*)['`]/g)].map(([, text = '']) => text);
}
