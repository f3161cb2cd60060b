import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { folderWith } from '../../../test/support/folders.ts';
import { capture } from './capture.ts';
import { checkout } from './checkout.ts';
import { putFile } from './store.ts';
import { MemoryBlobs } from './testing.ts';

it('a tree that is checked out and captured again is the same tree', async () => {
  const blobs = new MemoryBlobs();
  const source = folderWith({
    'a b/é.txt': 'x\r\n',
    run: { executable: '#!/bin/sh' },
    link: { link: 'a b' },
    large: Buffer.alloc(2_500_000, 'abc'),
  });
  const { tree } = await capture(blobs, source);
  expect([...tree.values()].map(({ mode }) => mode)).toEqual([
    'file',
    'file',
    'symlink',
    'executable',
  ]);
  const copy = join(folderWith(), 'not/yet/there');
  await checkout(blobs, tree, copy);
  expect((await capture(blobs, copy)).tree).toEqual(tree);
});

it('a folder that holds something is not written to', async () => {
  const [blobs, folder] = [new MemoryBlobs(), folderWith({ mine: '1' })];
  const tree = new Map([['a', await putFile(blobs, '2')]]);
  await expect(checkout(blobs, tree, folder)).rejects.toThrow('not empty');
  expect(readdirSync(folder)).toEqual(['mine']);
});

it('no tree can write outside its folder, by its paths or through its links', async () => {
  const [blobs, outer] = [new MemoryBlobs(), folderWith()];
  const file = await putFile(blobs, 'x');
  const climbing = new Map([['../escaped', file]]);
  await expect(checkout(blobs, climbing, join(outer, 'a'))).rejects.toThrow('not a path');
  const linked = new Map([['door', await putFile(blobs, outer, 'symlink')]]).set(
    'door/escaped',
    file,
  );
  await expect(checkout(blobs, linked, join(outer, 'b'))).rejects.toThrow('EEXIST');
  expect(existsSync(join(outer, 'escaped'))).toBe(false);
});

it('a damaged file fails the checkout', async () => {
  const blobs = new MemoryBlobs();
  const entry = await putFile(blobs, 'x');
  blobs.contents.set(entry.digest, Uint8Array.of(1));
  await expect(checkout(blobs, new Map([['a', entry]]), folderWith())).rejects.toThrow('damaged');
});
