import { execFileSync } from 'node:child_process';
import { chmodSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { folderWith } from '../../../test/support/folders.ts';
import { removeFolder } from './remove-folder.ts';

it('a folder is removed whatever its permissions, names and depth, and again without error', async () => {
  const outer = folderWith({ 'work/locked/a': '1' });
  const work = join(outer, 'work');
  writeFileSync(Buffer.from(`${work}/\xE9`, 'latin1'), '');
  chmodSync(join(work, 'locked'), 0);
  const descend = `for (let n = 0; n < 100; n++) { fs.mkdirSync('d'.repeat(99)); process.chdir('d'.repeat(99)); }`;
  execFileSync(process.execPath, ['-e', descend], { cwd: work });
  await removeFolder(work);
  await removeFolder(work);
  expect(readdirSync(outer)).toEqual([]);
});

it('a link is removed, and what it leads to is not', async () => {
  const kept = folderWith({ a: '1' });
  const outer = folderWith({ 'work/door': { link: kept }, door: { link: kept } });
  await removeFolder(join(outer, 'work'));
  await removeFolder(`${outer}/door/`);
  expect([readdirSync(outer), readdirSync(kept)]).toEqual([[], ['a']]);
});
