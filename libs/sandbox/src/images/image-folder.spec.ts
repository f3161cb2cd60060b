import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { folderWith } from '../../../../test/support/folders.ts';
import {
  findImageFolder,
  imageRecordPath,
  newFolder,
  recordImageFolder,
  removeUnusedFolders,
} from './image-folder.ts';

async function build(images, name) {
  const { path, release } = await newFolder(images);
  await recordImageFolder(images, name, { digest: 'sha256:0', root: path, env: {} });
  await release();
  await removeUnusedFolders(images);
  return path;
}

/** Makes this process's holds those of one that has ended, here or on another host. */
function endHolder(images, otherHost = undefined) {
  const { pid } = spawnSync('true');
  for (const note of readdirSync(join(images, 'holds'))) {
    const [folder, , host, id] = note.split('@');
    const ended = [folder, pid, otherHost ?? host, id].join('@');
    renameSync(join(images, 'holds', note), join(images, 'holds', ended));
  }
}

it('keeps a replaced image until the process that found it has ended', async () => {
  const images = folderWith();
  const first = await build(images, 'a:1');
  expect((await findImageFolder(images, 'a:1')).root).toBe(first);

  const second = await build(images, 'a:1');
  expect((await findImageFolder(images, 'a:1')).root).toBe(second);
  expect(existsSync(first)).toBe(true);

  endHolder(images);
  await removeUnusedFolders(images);
  expect([first, second].map(existsSync)).toEqual([false, true]);
});

it('keeps a replaced image that another host found, since it cannot tell who lives there', async () => {
  const images = folderWith();
  const first = await build(images, 'a:1');
  await findImageFolder(images, 'a:1');
  endHolder(images, 'node17');
  await build(images, 'a:1');
  expect(existsSync(first)).toBe(true);
});

it("removes what a killed build left, but not a build under way, another image or a user's folder", async () => {
  const images = folderWith({ 'build-notes/a.txt': '' });
  const other = await build(images, 'site/other:1');
  const killed = await newFolder(images);
  endHolder(images);
  const underWay = await newFolder(images);
  await build(images, 'a:1');
  const folders = [killed.path, underWay.path, other, join(images, 'build-notes')];
  expect(folders.map(existsSync)).toEqual([false, true, true, true]);
});

it('refuses a damaged record, which a new build mends', async () => {
  const images = folderWith();
  writeFileSync(imageRecordPath(images, 'a:1'), '{"dig');
  await expect(findImageFolder(images, 'a:1')).rejects.toThrow(/is damaged/);
  const root = await build(images, 'a:1');
  expect(await findImageFolder(images, 'a:1')).toMatchObject({ root });
});
