import { existsSync, statSync } from 'node:fs';
import { realpath } from 'node:fs/promises';
import { basename, dirname } from 'node:path';
import { findProgram } from '@replab/sandbox';
import { SCRIPTS, type Workshop } from './workshop.ts';

const LENT = '/opt/replab/lent';
const INTERPRETERS = ['/usr/local/bin', '/usr/bin', '/bin'].flatMap((folder) =>
  ['python3', 'Rscript', 'node', 'bash'].map((name) => `${folder}/${name}`),
);
const R_LIBRARIES = ['/usr/lib/R', '/usr/lib64/R', '/usr/local/lib/R'].flatMap((home) => [
  `${home}/library`,
  `${home}/site-library`,
]);

export interface Program {
  readonly path: string;
  readonly version: string;
}

/** Those of the programs that the sandbox has and can run, by name. */
export async function survey(shop: Workshop, names: string[]): Promise<Map<string, Program>> {
  const rows = await shop.ask(names.join(', '), ['sh', `${SCRIPTS}/survey.sh`, ...names]);
  return new Map(rows.map(([name = '', path = '', version = '']) => [name, { path, version }]));
}

/** The sandbox's own installer, or else the one on the lab's PATH, if it runs in the sandbox. */
export async function findTool(
  shop: Workshop,
  name: 'uv' | 'micromamba' | 'npm',
): Promise<string | undefined> {
  const own = (await survey(shop, [name])).get(name);
  if (own) return own.path;
  const found = await findProgram(name, process.env);
  if (!found) return undefined;

  const file = await realpath(found);
  const target = `${LENT}/${name}`;
  // npm alone is more than one file.
  const isPackage = basename(file) === 'npm-cli.js';
  shop.lent.push({ source: isPackage ? dirname(dirname(file)) : file, target, writable: false });
  const path = isPackage ? `${target}/bin/npm-cli.js` : target;
  return (await survey(shop, [path])).get(path)?.path;
}

/** What changes when the interpreters that a sandbox with no image shows are upgraded. */
export function hostFingerprint(): unknown {
  return [...INTERPRETERS, ...R_LIBRARIES].map((path) => {
    const found = existsSync(path) && statSync(path);
    return found && [found.ino, found.size, found.mtimeMs];
  });
}
