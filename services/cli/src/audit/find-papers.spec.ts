import { relative } from 'node:path';
import { expect, it } from 'vitest';
import { folderWith } from '../../../../test/support/folders.ts';
import { refusalOf } from '../../../../test/support/refusals.ts';
import { findPapers, LIMITS } from './find-papers.ts';

const folderOf = (names, more = {}) =>
  folderWith({ ...Object.fromEntries(names.split(' ').map((name) => [name, ''])), ...more });

it.each([
  ['b.MD a.Rmd c/d.ipynb e.py README.md LICENSE.md README.fr.md', 'a.Rmd b.MD c/d.ipynb'],
  ['a/Paper.md a/notes.md a/more/x.md b/paper.qmd b/paper.md', 'a/Paper.md b/paper.qmd'],
  ['manifest.toml index.qmd x.md y/z.md', 'index.qmd'],
  ['manifest.toml study.Rmd study.md README.md y/z.md', 'study.Rmd'],
  ['manifest.toml a.md b.md', 'a.md b.md'],
  ['index.md a.md', 'a.md index.md'],
  ['x.Rmd x.md x.knit.md y.ipynb y.md history-of-pi.md', 'history-of-pi.md x.Rmd y.ipynb'],
  ['README.md a/README.md a/run.py b/README.md b/x.md', 'a/README.md b/x.md'],
  ['a.md ._a.md .git/b.md node_modules/c.md __MACOSX/d.md .ipynb_checkpoints/e.ipynb', 'a.md'],
  ['a.md env/pyvenv.cfg env/b.md other/conda-meta/c other/d.md', 'a.md'],
])('in a folder with %s, the papers are %s', async (names, expected) => {
  const folder = folderOf(names);
  const found = await findPapers([folder], []);
  expect(found.map((path) => relative(folder, path)).join(' ')).toBe(expected);
});

it("a walk follows no link and leaves out the lab's home, by its real path", async () => {
  const links = { 'b.md': { link: 'lab/x.md' }, loop: { link: '.' }, home: { link: 'lab' } };
  const folder = folderOf('a.md lab/x.md', links);
  const exclude = [`${folder}/home`, `${folder}/not-yet`];
  expect(await findPapers([folder], exclude)).toEqual([`${folder}/a.md`]);
});

it('a named file is a paper whatever it is called, and counts once', async () => {
  const folder = folderOf('z.txt README.md a.md', { link: { link: 'a.md' } });
  const paths = ['z.txt', 'link', 'README.md', '.'].map((name) => `${folder}/${name}`);
  expect(await findPapers(paths, [])).toEqual(
    ['README.md', 'a.md', 'z.txt'].map((name) => `${folder}/${name}`),
  );
});

it.each([
  ['a.PDF', 'unsupported', 'Name its source'],
  ['a.zip', 'unsupported', 'Unpack'],
  ['missing.md', 'not-found', 'Name a Markdown'],
  ['.', 'not-found', 'Name a Markdown'],
])('%s is refused as %s', async (name, code, remedy) => {
  const refusal = await refusalOf(findPapers([`${folderOf('a.PDF a.zip')}/${name}`], []));
  expect(refusal).toMatchObject({ code, remedy: expect.stringContaining(remedy) });
});

it.each(['papers', 'entries', 'depth'])('a walk stops past its limit of %s', async (limit) => {
  const folder = folderOf('a.md b.md c/d/e.md');
  const refusal = await refusalOf(findPapers([folder], [], { ...LIMITS, [limit]: 1 }));
  expect(refusal.code).toBe('too-large');
});
