import { mkdirSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { MemoryBlobs } from '@replab/workspace/testing';
import { expect, it } from 'vitest';
import { startBus } from '../../../../test/support/bus.ts';
import { folderWith, textsOf } from '../../../../test/support/folders.ts';
import { refusalOf } from '../../../../test/support/refusals.ts';
import { readData } from './data.ts';

async function read(files, paths) {
  const [blobs, folder] = [new MemoryBlobs(), folderWith(files)];
  const { tree, notes } = await readData(
    blobs,
    paths.map((path) => `${folder}/${path}`),
  );
  return { files: textsOf(blobs, tree), notes };
}

it('files and folders land under data/ by their names, with every byte kept', async () => {
  const files = { 'x/données été.csv': '\uFEFFa;b\r\n', 'raw counts/1986/a.csv': '1' };
  expect(await read(files, ['x/données été.csv', 'raw counts/'])).toEqual({
    files: { 'data/données été.csv': '\uFEFFa;b\r\n', 'data/raw counts/1986/a.csv': '1' },
    notes: [],
  });
});

it('a folder called data becomes data/ itself', async () => {
  expect((await read({ 'data/a.csv': '1' }, ['data'])).files).toEqual({ 'data/a.csv': '1' });
});

it('a link that the user names is followed, and keeps its own name', async () => {
  const { files } = await read({ 'v3.csv': '3', 'now.csv': { link: 'v3.csv' } }, ['now.csv']);
  expect(files).toEqual({ 'data/now.csv': '3' });
});

it('a file given twice, or also through its folder, is no clash', async () => {
  const { files } = await read({ 'data/a.csv': '1' }, ['data/a.csv', './data/a.csv', 'data']);
  expect(files).toEqual({ 'data/a.csv': '1' });
});

it('the user is told of an empty file, and of a link that leads out of its folder', async () => {
  const given = { 'e.csv': '', 'd/a.csv': '1', 'd/out': { link: '../e.csv' } };
  const { files, notes } = await read(given, ['e.csv', 'd']);
  expect(Object.keys(files)).toEqual(['data/e.csv', 'data/d/a.csv']);
  expect(notes).toEqual(['data/e.csv is empty.', expect.stringMatching(/^Left out data\/d\/out/)]);
});

it.each([
  ['two files of one name', 'a/n.csv', 'b/n.csv'],
  ['names that differ in case', 'a/n.csv', 'c/N.csv'],
  ['a file and a folder', 'a/n.csv', 'd/n.csv'],
  ['a file and the content of a folder called data', 'a/n.csv', 'data'],
])('%s are refused as a clash before anything is stored', async (_, ...paths) => {
  const names = ['a/n.csv', 'b/n.csv', 'c/N.csv', 'd/n.csv/x', 'data/n.csv'];
  const folder = folderWith(Object.fromEntries(names.map((name) => [name, name])));
  const blobs = new MemoryBlobs();
  const given = paths.map((path) => join(folder, path));
  expect((await refusalOf(readData(blobs, given))).message).toMatch(/both land at data\/n\.csv/i);
  expect(blobs.uploads).toEqual([]);
});

it.each([
  ['gone.csv', /does not exist/],
  ['huge.bin', /9 GiB; the limit is 8 GiB/],
  ['back\\slash', /cannot be kept/],
  ['hollow', /holds no files/],
])('%s is refused with the cause', async (name, cause) => {
  const folder = folderWith({ 'huge.bin': '', 'back\\slash': '1' });
  truncateSync(join(folder, 'huge.bin'), 9 * 1024 ** 3);
  mkdirSync(join(folder, 'hollow'));
  const refusal = await refusalOf(readData(new MemoryBlobs(), [join(folder, name)]));
  expect(refusal.message).toMatch(cause);
});

it("a file of several megabytes comes back whole from the log's own store", async () => {
  const { blobs } = (await startBus()).bus;
  const bytes = Buffer.alloc(3_000_001, 'budworm');
  const folder = folderWith({ 'a.bin': bytes, 'more/b.bin': bytes.subarray(1) });
  const { tree } = await readData(blobs, [join(folder, 'a.bin'), join(folder, 'more')]);
  expect(bytes.equals(await blobs.get(tree.get('data/a.bin').digest))).toBe(true);
  expect(bytes.subarray(1).equals(await blobs.get(tree.get('data/more/b.bin').digest))).toBe(true);
});
