// npm run test:package. It installs what is committed, with the packages of the user's own registry.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { removeFolder } from '../../libs/workspace/src/index.ts';
import manifest from '../../package.json' with { type: 'json' };
import { folderWith } from '../support/folders.ts';
import {
  checkClient,
  checkEverythingElse,
  checkSite,
  checkTools,
  outputOf,
  REPOSITORY,
} from '../support/installed.ts';

const work = mkdtempSync(join(tmpdir(), 'replab-spec-'));
const tarball = join(work, `replab-${manifest.version}.tgz`);
const url = `git+file://${work}/replab.git`;
/** `npm run` puts the checkout's programs on the PATH, and its own place in the environment. */
const env = {
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith('npm_'))),
  PATH: process.env.PATH.replaceAll(/[^:]*node_modules[^:]*:/g, ''),
};
const npm = (cwd, ...words) => outputOf('npm', words, { cwd, env, maxBuffer: Infinity });
const versionOf = async (command) => (await outputOf(command, ['--version'], { env })).trim();

beforeAll(async () => {
  const clone = join(work, 'clone');
  execFileSync('git', ['clone', '--quiet', REPOSITORY, clone]);
  execFileSync('git', ['clone', '--quiet', '--bare', clone, join(work, 'replab.git')]);
  await npm(clone, 'pack', '--pack-destination', work);
  rmSync(clone, { recursive: true });
});
afterAll(() => removeFolder(work));

it("a fresh clone's tarball, installed globally and read-only, does everything", async () => {
  const prefix = folderWith();
  await npm(work, 'install', '--global', '--ignore-scripts', '--prefix', prefix, tarball);
  execFileSync('chmod', ['-R', 'a-w', prefix]);
  expect(await versionOf(join(prefix, 'bin/replab'))).toBe(manifest.version);
  const folder = join(prefix, 'lib/node_modules/replab');
  for (const check of [checkTools, checkSite, checkEverythingElse]) await check(folder);
});

it.each([
  ['tarball', tarball],
  ['git URL', url],
])('a project that installs the %s has the command and the client', async (_, source) => {
  const project = folderWith({ 'package.json': '{}' });
  await npm(project, 'install', source);
  expect(await versionOf(join(project, 'node_modules/.bin/replab'))).toBe(manifest.version);
  for (const check of [checkTools, checkSite]) await check(join(project, 'node_modules/replab'));
  await checkClient(project, { skipLibCheck: false });
});

it('a global install of the git URL is refused with the form that works, and leaves nothing', async () => {
  const prefix = folderWith();
  await expect(npm(work, 'install', '--global', '--prefix', prefix, url)).rejects.toThrow(
    'Run `npm pack URL`',
  );
  const bin = join(prefix, 'bin');
  expect(existsSync(bin) ? readdirSync(bin) : []).toEqual([]);
});
