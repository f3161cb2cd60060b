// `replab/client`: the library as a program that installed the package imports it.
import { mkdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { dirname, join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'rolldown';
import { contentsOf, LEFT_OUT, ROOT } from './contents.js';

const CLIENT = join(ROOT, 'libs', 'client', 'dist');
const ENTRIES = { client: join(CLIENT, 'index.js'), schemas: join(CLIENT, 'schemas.js') };
/** A module's name in a declaration file, where the compiler writes each import on one line. */
const IMPORTED = /(?<=^(?:import|export) (?:.* from )?['"]|\bimport\(['"])[^'"\s]+(?=['"])/gm;

/**
 * @param {string} folder
 * @returns {Promise<import('./contents.js').Contents>}
 */
export async function writeClient(folder) {
  const output = { dir: folder };
  const built = await build({ input: ENTRIES, platform: 'node', external: LEFT_OUT, output });
  const contents = contentsOf([built]);
  return { ...contents, imports: [...contents.imports, ...writeTypes(join(folder, 'types'))] };
}

/**
 * Copies the declarations that the client's own lead to. No workspace is installed as a package, so
 * a path takes the place of its name.
 *
 * @param {string} folder
 * @returns {string[]} What they import from other makers.
 */
function writeTypes(folder) {
  /** @type {string[]} */
  const imports = [];
  const files = new Set(Object.values(ENTRIES).map(declarationOf));
  for (const file of files) {
    const text = readFileSync(file, 'utf8').replace(IMPORTED, (name) => {
      if (name.startsWith('@replab/')) {
        const target = realpathSync(fileURLToPath(import.meta.resolve(name)));
        files.add(declarationOf(target));
        return relative(dirname(file), target);
      }
      if (name.startsWith('.')) files.add(declarationOf(join(dirname(file), name)));
      else if (!isBuiltin(name)) imports.push(name);
      return name;
    });
    const copy = join(folder, relative(ROOT, file));
    mkdirSync(dirname(copy), { recursive: true });
    writeFileSync(copy, text);
  }
  return imports;
}

/** @param {string} path */
function declarationOf(path) {
  return path.replace(/\.[jt]s$/, '.d.ts');
}
