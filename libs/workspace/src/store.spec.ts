import { expect, it } from 'vitest';
import { refusalOf } from '../../../test/support/refusals.ts';
import { getTree, putFile, putTree, readFile } from './store.ts';
import { MemoryBlobs } from './testing.ts';

it('a stored tree comes back, and one that could not come back is never stored', async () => {
  const blobs = new MemoryBlobs();
  const tree = new Map([['a', await putFile(blobs, 'x')]]);
  expect(await getTree(blobs, await putTree(blobs, tree))).toEqual(tree);
  await expect(putTree(blobs, tree.set('a/b', tree.get('a')))).rejects.toThrow('cannot be stored');
  expect(blobs.uploads).toHaveLength(2);
});

it("a tree's file is read up to a limit, and a link is not taken for one", async () => {
  const blobs = new MemoryBlobs();
  const tree = new Map([
    ['a', await putFile(blobs, 'abc')],
    ['link', await putFile(blobs, 'a', 'symlink')],
  ]);
  expect(Buffer.from(await readFile(blobs, tree, 'a', 3)).toString()).toBe('abc');
  expect(await readFile(blobs, tree, 'link')).toBeUndefined();
  expect(await readFile(blobs, tree, 'gone')).toBeUndefined();
  expect((await refusalOf(readFile(blobs, tree, 'a', 2))).code).toBe('too-large');
});
