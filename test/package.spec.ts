// The package, without an install. `npm run test:package` installs it for real.
import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import manifest from '../package.json' with { type: 'json' };
import { DOCUMENT_TOOLS, ESSENTIALS } from '../scripts/setup/requirements.js';
import { DOCUMENT_PACKAGES } from '../services/cli/src/system-packages.ts';
import { checkClient, checkSite, checkTools, outputOf, REPOSITORY } from './support/installed.ts';

const BUNDLE = 'services/cli/bundle/';
const contents = () => JSON.parse(readFileSync(join(REPOSITORY, BUNDLE, 'contents.json'), 'utf8'));
const project = mkdtempSync(join(tmpdir(), 'replab-spec-'));
const folder = join(project, 'node_modules', 'replab');
const read = (path) => readFileSync(join(folder, path), 'utf8');
const here = { cwd: REPOSITORY };
let files: string[];

beforeAll(async () => {
  // This fails if "dependencies" in package.json is not what the bundles need.
  const finish = 'await (await import("./scripts/package/finish.js")).finishPackage()';
  await outputOf(process.execPath, ['--input-type=module', '--eval', finish], here);
  await outputOf(
    'npm',
    ['pack', '--ignore-scripts', '--offline', '--pack-destination', project],
    here,
  );
  mkdirSync(folder, { recursive: true });
  const tarball = join(project, `replab-${manifest.version}.tgz`);
  const listing = await outputOf('tar', ['-xvf', tarball, '-C', folder, '--strip-components=1']);
  files = listing
    .trim()
    .replaceAll(/^package\//gm, '')
    .split('\n');

  // As npm would place them: the declared packages, and the agents' programs for this processor.
  const programs = ['@anthropic-ai/claude-code', '@openai/codex'].map(
    (name) => `${name}-linux-${process.arch}`,
  );
  for (const name of [...Object.keys(manifest.dependencies), ...programs]) {
    const link = join(project, 'node_modules', name);
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(join(REPOSITORY, 'node_modules', name), link);
  }
});
afterAll(() => rmSync(project, { recursive: true }));

it('holds every file that is not source, and no source, test, cache or part of an older bundle', async () => {
  const folders = ['deploy', 'examples', 'images', 'prompts', 'libs', 'services', 'LICENSE'];
  const forBuilding = /^(libs|services)\/[^/]+\/(src\/|package\.json)|tsconfig\.json$|\.d\.ts$/;
  const tracked = (await outputOf('git', ['ls-files', ...folders], here)).trim().split('\n');
  const wanted = tracked.filter((path) => !forBuilding.test(path));
  expect(
    wanted.filter((path) => !files.includes(path)),
    'Add to "files"',
  ).toEqual([]);
  expect(files.filter((path) => /\.spec\.|^test\/|\/src\/|node_modules|\.map$/.test(path))).toEqual(
    [],
  );
  expect(files.filter((path) => path.startsWith(BUNDLE)).sort()).toEqual(
    contents()
      .files.map((name) => BUNDLE + name)
      .sort(),
  );
});

it('has the licence of each package whose code it holds', () => {
  const bundled = contents().modules.flatMap(
    (path) => /.*node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(path)?.[1] ?? [],
  );
  const notices = read('dist/THIRD-PARTY-NOTICES.txt').split(/^={80}\n/m);
  const licensed = notices.filter((text) => text.length > 400).map((text) => text.split(' ')[0]);
  expect(bundled).toContain('commander');
  expect([...new Set(bundled)].filter((name) => !licensed.includes(name))).toEqual([]);
});

it("names the system's packages that set-up installs, in its manual and its remedies", () => {
  const packagesOf = (tools) => [...new Set(tools.map(({ debianPackage }) => debianPackage))];
  expect(DOCUMENT_PACKAGES).toEqual(packagesOf(DOCUMENT_TOOLS));
  for (const tools of [ESSENTIALS, DOCUMENT_TOOLS]) {
    expect(read('docs/installing.md')).toContain(packagesOf(tools).join(' '));
  }
});

it("finds its version, its agents, the document tools' files, the kernels and the image's recipe", () =>
  checkTools(folder));

it('runs a session, and serves every asset, a document and a search', () => checkSite(folder));

it('gives a program the client, with its types', () =>
  checkClient(project, { skipLibCheck: true }));
