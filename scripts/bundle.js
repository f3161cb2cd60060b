// Joins the compiled command into a few files. Node takes longer to load its 500 modules than most commands take to run.
import { readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { BUNDLE, CONTENTS, contentsOf, LEFT_OUT, ROOT } from './package/contents.js';
import { lazily, LAZY } from './package/lazy.js';

const CLI = join(ROOT, 'services', 'cli');
const OWN = /^(libs|services)\/[^/]+\/dist\//;

/** What runs in a process or thread of its own, by its name in the bundle. */
const PROGRAMS = {
  'keeper.cjs': join(CLI, 'dist/embedded/keeper.js'),
  'resident.cjs': join(CLI, 'dist/embedded/resident.js'),
  // These are built apart, or the parts that short commands load would be cut smaller for them.
  'parser.mjs': join(ROOT, 'services/web/dist/documents/parser/main.js'),
  'pglite-thread.mjs': join(
    ROOT,
    'services/state-projector/dist/catalog/database/pglite-thread.js',
  ),
};

/** @param {string} path */
const changed = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const compiled = ['libs', 'services'].flatMap((group) =>
  readdirSync(join(ROOT, group)).map((name) => join(ROOT, group, name, 'dist', '.tsbuildinfo')),
);
const scripts = ['bundle.js', 'package/contents.js', 'package/lazy.js'].map((name) =>
  join(ROOT, 'scripts', name),
);
const sources = [...compiled, ...scripts, join(ROOT, 'package-lock.json')];
if (sources.every((path) => changed(path) < changed(CONTENTS))) process.exit();

/**
 * A module finds a program in the bundle, and its assets from where it was compiled to.
 *
 * @param {string} code
 * @param {string} path
 */
function keepUrls(code, path) {
  const here = `new URL(${JSON.stringify(relative(BUNDLE, path))}, import.meta.url).href`;
  return code.replaceAll(/(?:'([^']+)', )?import\.meta\.url/g, (whole, target = '') => {
    const program = Object.entries(PROGRAMS).find(
      ([, file]) => file === join(dirname(path), target),
    );
    return program ? `'${program[0]}', import.meta.url` : whole.replace('import.meta.url', here);
  });
}

/** @type {import('rolldown').InputOptions} */
const options = {
  platform: 'node',
  external: LEFT_OUT,
  onLog(level, log, print) {
    // Nest names a package for each transport and platform that it knows.
    if (log.code !== 'UNRESOLVED_IMPORT' || !log.id?.includes('@nestjs')) print(level, log);
  },
  plugins: [
    { name: 'keep-urls', transform: { filter: { code: 'import.meta.url' }, handler: keepUrls } },
  ],
};

rmSync(join(BUNDLE, 'cache'), { recursive: true, force: true, maxRetries: 3 });
// The parts of an earlier bundle stay, since a lab that is up may yet load one.
const { build } = await import('rolldown');
const built = await build([
  {
    ...options,
    input: {
      main: join(CLI, 'dist', 'main.js'),
      keeper: PROGRAMS['keeper.cjs'],
      resident: PROGRAMS['resident.cjs'],
      ...LAZY,
    },
    plugins: [lazily(join(CLI, 'dist', 'main.js')), options.plugins],
    // A library's index names all its modules, and a command loads only those that it uses.
    treeshake: { moduleSideEffects: (id) => (OWN.test(relative(ROOT, id)) ? false : undefined) },
    // Modules that import their own library's index only make a few more parts.
    checks: { ineffectiveChunkOptimization: false },
    output: {
      dir: BUNDLE,
      // services/cli/bin/load.js caches compiled code, which Node 20 allows only for CommonJS.
      format: 'cjs',
      strict: true,
      dynamicImportInCjs: false,
      entryFileNames: '[name].cjs',
      chunkFileNames: '[name]-[hash].cjs',
    },
  },
  ...Object.entries(PROGRAMS)
    .filter(([name]) => name.endsWith('.mjs'))
    .map(([name, input]) => ({
      ...options,
      input,
      output: { file: join(BUNDLE, name), codeSplitting: false },
    })),
]);
// Rolldown may put what parts share into a program's own file, and loading that would run the program.
const entries = ['main.cjs', ...Object.keys(PROGRAMS)];
for (const part of built.flatMap(({ output }) => output)) {
  const needed = part.type === 'chunk' && part.imports.find((name) => entries.includes(name));
  if (needed) throw new Error(`${part.fileName} would load the program ${needed}.`);
}
writeFileSync(CONTENTS, JSON.stringify(contentsOf(built)));
