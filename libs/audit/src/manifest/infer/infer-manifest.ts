import type { Block, Manifest } from '@replab/contracts';
import { readEnvironment } from './conda.ts';
import { FOLDERS, type PaperFiles } from './files.ts';
import { Findings } from './findings.ts';
import { readInstallLines } from './install-lines.ts';
import { readJavaScript } from './javascript.ts';
import { readPackageJson, readPyproject, readVersionFile } from './project-files.ts';
import { readPythonImports } from './python.ts';
import { readRCode } from './r.ts';
import { readRequirements } from './requirements.ts';

type Reader = (found: Findings, path: string) => void;

/** In the order in which they are believed. */
const READERS: readonly (readonly [name: string, read: Reader])[] = [
  ['.python-version', readVersionFile],
  ['runtime.txt', readVersionFile],
  ['environment.yml', readEnvironment],
  ['environment.yaml', readEnvironment],
  ['requirements.txt', readRequirements],
  ['pyproject.toml', readPyproject],
  ['install.r', (found, path) => readRCode(found, found.text(path), path)],
  ['package.json', readPackageJson],
];
const UNREAD =
  /^(Pipfile|(poetry|uv|renv|pixi)\.lock|package-lock\.json|setup\.(py|cfg)|DESCRIPTION|apt\.txt|Dockerfile)$/;

/** What a paper with no manifest needs, from the files beside it, its install lines and its imports. */
export function inferManifest(
  blocks: readonly Block[],
  files: PaperFiles,
): { manifest: Manifest; notes: string[] } {
  const found = new Findings(files);
  const paths = new Map(files.paths.map((path) => [path.toLowerCase(), path]));
  for (const [name, read] of READERS) {
    const path = FOLDERS.map((folder) => paths.get(folder + name)).find(Boolean);
    if (path !== undefined) read(found, path);
  }
  for (const path of files.paths.filter((one) => UNREAD.test(one))) {
    found.note(`${path} is not read; put what the paper needs from it in manifest.toml.`);
  }
  for (const block of blocks) readInstallLines(found, block);
  readPythonImports(found, blocks);
  for (const { language, code, line } of blocks) {
    if (language === 'r') readRCode(found, code, `The block at line ${line}`);
    if (language === 'javascript') readJavaScript(found, code, `The block at line ${line}`);
  }
  return found.result();
}
