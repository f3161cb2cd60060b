import { expect, it } from 'vitest';
import { commitTree } from './commit-tree.ts';
import { LARGE_FILE_BYTES } from './limits.ts';
import { getTree, putFile, putTree } from './store.ts';
import { MemoryBlobs } from './testing.ts';

const blobs = new MemoryBlobs();
const sized = (size, digit = '1') => ({ mode: 'file', digest: digit.repeat(64), size });
const LARGE = sized(LARGE_FILE_BYTES);
const commit = (before, changes) => commitTree(blobs, before, new Map(Object.entries(changes)));
const pointersIn = async (digest) =>
  [...(await getTree(blobs, digest))].flatMap(([path, { pointer }]) => (pointer ? [path] : []));

it('stores a tree without large files in the very bytes that the first release did', async () => {
  const digest = await commit(undefined, { a: sized(3) });
  expect(Buffer.from(await blobs.get(digest)).toString()).toBe(
    `{"files":[{"path":"a","mode":"file","digest":"${'1'.repeat(64)}","size":3}]}`,
  );
});

it('makes a pointer of a file from the threshold on, unless git must read it or cannot name it', async () => {
  const unnameable = `${'['.repeat(250)}/`.repeat(3) + 'a b';
  const files = { big: LARGE, small: sized(LARGE_FILE_BYTES - 1), 'a/.gitignore': LARGE };
  expect(await pointersIn(await commit(undefined, { ...files, [unnameable]: LARGE }))).toEqual([
    'big',
  ]);
});

it('leaves a large file of an earlier release whole until it changes', async () => {
  const old = await putTree(blobs, new Map([['big', LARGE]]));
  expect(await commit(old, { big: LARGE })).toBe(old);
  expect(await pointersIn(await commit(old, { big: sized(LARGE.size, '2') }))).toEqual(['big']);
});

it('takes its lines out of .gitattributes again when the last large file shrinks', async () => {
  const files = { '.gitattributes': await putFile(blobs, '* -text\n'), a: sized(3, '2') };
  const withLarge = await commit(undefined, { ...files, a: LARGE });
  expect((await getTree(blobs, withLarge)).get('.gitattributes').appended).toContain('\n/a filter');
  expect(await commit(withLarge, { a: files.a })).toBe(await commit(undefined, files));
});

it('adds to a nested .gitattributes only if it lies above a pointer or names a filter', async () => {
  const plain = await putFile(blobs, '* text');
  const digest = await commit(undefined, {
    'above/.gitattributes': plain,
    'above/big': LARGE,
    'apart/.gitattributes': plain,
    'naming/.gitattributes': await putFile(blobs, '* filter=x'),
  });
  const added = [...(await getTree(blobs, digest))].filter(([, { appended }]) => appended);
  expect(added.map(([path]) => path)).toEqual([
    '.gitattributes',
    'above/.gitattributes',
    'naming/.gitattributes',
  ]);
});
