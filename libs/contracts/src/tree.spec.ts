import { expect, it } from 'vitest';
import { refusalOf } from '../../../test/support/refusals.ts';
import { encodeText } from './text.ts';
import { applyChanges, changedPaths, decodeTree, encodeTree, isTreePath } from './tree.ts';

const entry = (digit = '0', mode = 'file') => ({ mode, digest: digit.repeat(64), size: 1 });
const treeOf = (...paths) => new Map(paths.map((path) => [path, entry()]));

it.each(['a', 'données/été 2.csv', '.gitignore', '.github/a', '..a', '-rf', '結果/😀'])(
  '%j may be a path in a tree',
  (path) => {
    expect(isTreePath(path)).toBe(true);
  },
);

it.each([
  ...['', '/a', 'a/', 'a//b', '.', '../a', 'a/../b', 'a\\b', 'a\nb', 'a\0', '\uD800', '\uFFFD'],
  ...['.git', 'a/.git/config', '.GIT/a', '.git./a', 'GIT~1/a', '.g\u200Cit/a', '.git::x/a'],
])('%j may not be a path in a tree', (path) => {
  expect(isTreePath(path)).toBe(false);
});

it('the length of a name and of a path is limited in bytes', () => {
  const paths = ['é'.repeat(127), 'é'.repeat(128), `${'a/'.repeat(511)}aa`, `${'a/'.repeat(512)}a`];
  expect(paths.map(isTreePath)).toEqual([true, false, true, false]);
});

it('a tree has one stored form, whatever the order of its files or their fields', () => {
  const { mode, digest, size } = entry();
  const tree = new Map([
    ['é', { size, digest, mode }],
    ['Z', entry()],
  ]);
  const fields = `"mode":"file","digest":"${digest}","size":1`;
  expect(encodeTree(tree)).toEqual(
    encodeText(`{"files":[{"path":"Z",${fields}},{"path":"é",${fields}}]}`),
  );
  expect(decodeTree(encodeTree(tree))).toEqual(tree);
});

it.each([
  ['is not JSON', encodeText('{')],
  ['climbs out of its folder', encodeTree(treeOf('../a'))],
  ['has a file under a file', encodeTree(treeOf('a', 'a/b/c'))],
])('a stored tree that %s is refused as damage', async (_, bytes) => {
  expect((await refusalOf(() => decodeTree(bytes))).code).toBe('damaged-log');
});

it('a path has changed when it was added, removed, rewritten or made executable', () => {
  const after = treeOf('same', 'added').set('edit', entry('1')).set('x', entry('0', 'executable'));
  const before = treeOf('same', 'gone', 'edit', 'x');
  expect(changedPaths(before, after)).toEqual(['added', 'edit', 'gone', 'x']);
});

it('a new file displaces a folder at its path and a file above it, and nothing else', () => {
  const before = treeOf('a/1', 'a/2', 'ab', 'b', 'c');
  const after = applyChanges(before, new Map([...treeOf('a', 'b/c/d'), ['c', null]]));
  expect([...after.keys()].sort()).toEqual(['a', 'ab', 'b/c/d']);
  expect(before.size).toBe(5);
});
