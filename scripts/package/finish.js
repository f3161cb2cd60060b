import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { EXIT_FAILED, SetupError } from '../setup/report.js';
import { writeClient } from './client.js';
import { BUNDLE, CONTENTS, readJson, ROOT } from './contents.js';
import { dependenciesOf } from './dependencies.js';
import { noticesFor } from './notices.js';

const FOLDER = join(ROOT, 'dist');

/** Adds to a built checkout what only the package needs. The command's bundle may be in use. */
export async function finishPackage() {
  rmSync(FOLDER, { recursive: true, force: true });
  /** @type {import('./contents.js').Contents} */
  const command = readJson(CONTENTS);
  const client = await writeClient(FOLDER);
  const modules = [...command.modules, ...client.modules];
  writeFileSync(join(FOLDER, 'THIRD-PARTY-NOTICES.txt'), noticesFor(modules));
  // The folder also holds the cache of compiled code, and the parts of earlier bundles.
  const wanted = command.files.map((name) => `!/${name}\n`);
  writeFileSync(join(BUNDLE, '.npmignore'), ['*\n', ...wanted].join(''));

  // npm reads the list of a git URL's package before it builds, so the list cannot be written here.
  const needed = dependenciesOf({ modules, imports: [...command.imports, ...client.imports] });
  if (isDeepStrictEqual(needed, readJson(join(ROOT, 'package.json')).dependencies)) return;
  throw new SetupError(
    `The package's dependencies have changed. Make these the "dependencies" in package.json, then run \`npm install --ignore-scripts\`:\n${JSON.stringify(needed, null, 2)}`,
    EXIT_FAILED,
  );
}
