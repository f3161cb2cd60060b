import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { folderWith } from '../../../test/support/folders.ts';
import { capture } from './capture.ts';
import { diffTrees } from './diff.ts';
import { putFile } from './store.ts';
import { MemoryBlobs } from './testing.ts';

const blobs = new MemoryBlobs();
const treeAt = async (folder) => (await capture(blobs, folder)).tree;

async function diffOf(before, after, maxBytes) {
  const treeOf = async (files) => {
    const tree = new Map();
    for (const [path, content] of Object.entries(files)) {
      tree.set(path, await putFile(blobs, content));
    }
    return tree;
  };
  return diffTrees(blobs, await treeOf(before), await treeOf(after), maxBytes);
}

it('git turns the old files into the new ones by applying the diff', async () => {
  const kept = { same: 'x\n' };
  const folder = folderWith({
    ...kept,
    'a b/é.txt': 'one\ntwo\nthree',
    'say "hi"': '\uFEFFa\r\n',
    gone: 'x\n',
    emptied: 'x\n',
    run: 'x\n',
  });
  const after = await treeAt(
    folderWith({
      ...kept,
      'a b/é.txt': 'one\n2\nthree\n',
      'say "hi"': '\uFEFFb\r\n',
      added: 'no newline',
      blank: '',
      emptied: '',
      run: { executable: 'x\n' },
      link: { link: 'same' },
    }),
  );
  const input = await diffTrees(blobs, await treeAt(folder), after);
  const env = { PATH: process.env.PATH };
  execFileSync('git', ['apply', '--whitespace=nowarn'], { cwd: folder, input, env });
  expect(await treeAt(folder)).toEqual(after);
  expect(input).not.toContain('a/same');
});

it('equal trees have an empty diff', async () => {
  expect(await diffOf({ a: '1' }, { a: '1' })).toBe('');
});

it('binary, very large and wholly rewritten files are named but not shown', async () => {
  const lines = (word) => Array.from({ length: 3000 }, (_, n) => `${word} ${n}\n`).join('');
  const after = { a: Uint8Array.of(1, 0), b: 'x'.repeat(2_000_000), c: lines('new') };
  expect(await diffOf({ c: lines('old') }, after)).toMatch(
    /b\/a\n.*\nBinary files differ\n.*b\/b\n.*\n\[not shown: a file of 1\.9 MiB\]\n.*b\/c\n\[not shown: too many/,
  );
});

it('a long file does not crowd out a short one', async () => {
  const diff = await diffOf({}, { a: 'row\n'.repeat(50_000), z: 'return 1.559\n' }, 2000);
  expect(diff).toContain('+return 1.559\n');
  expect(diff).toContain("more of this file's diff]");
});

it('a diff stays within its size, and names or counts every changed path', async () => {
  const text = fc.tuple(fc.constantFrom('é\n', '結', 'line\n'), fc.nat(500));
  const property = fc.asyncProperty(
    fc.array(text, { maxLength: 40, size: 'max' }),
    fc.integer({ min: 64, max: 9000 }),
    async (texts, maxBytes) => {
      const files = texts.map(([unit, count], n) => [`é${n}`, unit.repeat(count)]);
      const diff = await diffOf({}, Object.fromEntries(files), maxBytes);
      expect(Buffer.byteLength(diff)).toBeLessThanOrEqual(maxBytes);
      const unnamed = Number(/\[(\d+) more changed/.exec(diff)?.[1] ?? 0);
      expect((diff.match(/^diff --git/gm)?.length ?? 0) + unnamed).toBe(texts.length);
    },
  );
  await fc.assert(property, { seed: 1986 });
});
