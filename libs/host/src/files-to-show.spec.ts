import { LARGE_FILE_BYTES, putFile } from '@replab/workspace';
import { MemoryBlobs } from '@replab/workspace/testing';
import { expect, it } from 'vitest';
import { filesToShow } from './files-to-show.ts';

async function shownOf(files, more = []) {
  const [blobs, tree] = [new MemoryBlobs(), new Map(more)];
  for (const [path, text] of Object.entries(files)) tree.set(path, await putFile(blobs, text));
  return [...(await filesToShow(blobs, tree, ['reports/a.md'])).keys()].sort();
}

it('shows a document all of a small project but its data and large files', async () => {
  const large = ['results/big', { mode: 'file', digest: '0'.repeat(64), size: LARGE_FILE_BYTES }];
  const files = { 'reports/a.md': '', 'code/b': '', 'data/c.csv': '', 'data/d.png': '' };
  expect(await shownOf(files, [large])).toEqual(['code/b', 'data/d.png', 'reports/a.md']);
});

it('shows it of a large project only what it names, at first or second hand', async () => {
  const named = {
    'reports/a.md': '![](../results/my%20fit.png) \\input{../results/table_1}',
    'results/deep.pdf': '',
    'results/my fit.png': '',
    'results/table_1.tex': '\\includegraphics{deep}',
  };
  const many = Array.from({ length: 600 }, (_, n) => [`results/run-${n}.png`, '']);
  expect(await shownOf({ ...named, ...Object.fromEntries(many) })).toEqual(Object.keys(named));
});
