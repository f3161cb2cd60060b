import { execFileSync } from 'node:child_process';
import { truncateSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { folderWith, textsOf, writeFiles } from '../../../test/support/folders.ts';
import { capture } from './capture.ts';
import { MAX_FILE_BYTES } from './limits.ts';
import { MemoryBlobs } from './testing.ts';

const empty = (...paths) => Object.fromEntries(paths.map((path) => [path, '']));

async function snapshot(files, { before = {}, change = () => undefined } = {}) {
  const [blobs, folder] = [new MemoryBlobs(), folderWith(before)];
  const { tree: base } = await capture(blobs, folder);
  writeFiles(folder, files);
  change(folder);
  const { tree, dropped } = await capture(blobs, folder, { base, gitignore: true });
  return { folder, files: textsOf(blobs, tree), dropped, paths: dropped.map(({ path }) => path) };
}

it('keeps the very files that git would add', async () => {
  const folders = ['', 'a/', 'a/b/', 'a/b/a/', 'b/', '[c] é/', '[c] é/b/'];
  const files = empty(...folders.flatMap((at) => ['x', 'X', 'y.log', '...'].map((n) => at + n)));
  const patterns = ['a', 'b/', '/b', 'x', '/x', '*.log', '*', '*/', 'a/**', '**/b/x', 'b/*', '#x'];
  const rule = fc.tuple(fc.constantFrom('', '', '!'), fc.constantFrom(...patterns));
  const text = fc
    .array(rule, { maxLength: 3 })
    .map((rules) => rules.map((r) => r.join('')).join('\n'));
  const gitignores = fc.dictionary(
    fc.constantFrom(...folders.map((at) => `${at}.gitignore`)),
    text,
  );
  const env = { PATH: process.env.PATH, GIT_DIR: folderWith() };
  execFileSync('git', ['init', '-q', '--bare'], { env });
  const agrees = async (rules) => {
    const { folder, files: kept } = await snapshot({ ...files, ...rules });
    const words = ['--work-tree=.', 'ls-files', '-z', '--others', '--exclude-standard'];
    const listed = execFileSync('git', words, { cwd: folder, env, encoding: 'utf8' });
    expect(Object.keys(kept).sort()).toEqual(listed.split('\0').filter(Boolean).sort());
  };
  const examples = [[{ '.gitignore': 'b/\n*.log', 'a/.gitignore': '!b/' }]];
  await fc.assert(fc.asyncProperty(gitignores, agrees), { seed: 7, numRuns: 40, examples });
});

it('lists an ignored folder once, and does not hold it to the limits', async () => {
  const change = (folder) => truncateSync(join(folder, 'code/out/a'), MAX_FILE_BYTES + 1);
  const files = { 'code/.gitignore': '\uFEFFout/\r\n', ...empty('code/out/a', 'code/out/b/c') };
  expect((await snapshot(files, { change })).dropped).toEqual([
    { path: 'code/out', reason: 'code/.gitignore names it' },
  ]);
});

it('follows a file that is in the tree already, and drops the new ones beside it', async () => {
  const changed = { '.gitignore': 'data/', 'data/old': 'edited' };
  const { files, paths } = await snapshot(
    { ...changed, ...empty('data/new', 'data/raw/a') },
    { before: { 'data/old': 'first' } },
  );
  expect([files, paths]).toEqual([changed, ['data/new', 'data/raw']]);
});

it("has no say over results/, another role's files, or what the lab needs", async () => {
  const kept = {
    ...empty('results/a/b.log', 'plan/notes.txt', 'reports/p.md', 'setup.sh', 'reproduce.sh'),
    ...empty('final/report.tex'),
    'results/.gitignore': '*',
  };
  const { files, paths } = await snapshot({
    ...kept,
    ...{ '.gitignore': '*', 'final/.gitignore': '*', ...empty('reports/a.log', 'code/results/a') },
  });
  expect(files).toEqual(kept);
  expect(paths).toEqual(['.gitignore', 'code', 'final/.gitignore', 'reports/a.log']);
});

it('obeys no .gitignore that is too large or a link, and no rule that could take for ever', async () => {
  const deep = `c/${'a/'.repeat(40)}b`;
  const { files, paths } = await snapshot({
    'a/.gitignore': '*\n'.repeat(40_000),
    'b/.gitignore': { link: '../a/x' },
    'c/.gitignore': `${'**/a/'.repeat(20)}c`,
    'a/x': '*',
    ...empty('b/x', deep),
  });
  expect(Object.keys(files)).toEqual(expect.arrayContaining(['a/x', 'b/x', deep]));
  expect(paths).toEqual(['a/.gitignore']);
});

it('obeys the other rules of a .gitignore that has one endless line', async () => {
  const endless = Array.from({ length: 2200 }, (_, index) => `data/file_${index}.csv`).join(' ');
  const { paths } = await snapshot({ '.gitignore': `${endless}\n*.log`, ...empty('a.log', 'b') });
  expect(paths).toEqual(['a.log']);
});
