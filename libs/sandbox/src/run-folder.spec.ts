import { readdirSync, rmSync, utimesSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, it } from 'vitest';
import { folderWith } from '../../../test/support/folders.ts';
import { makeRunFolder, sweepRunFolders } from './run-folder.ts';

async function leftAfterSweeping(scratch) {
  await sweepRunFolders(scratch, async (owner) => owner === 'living-1-2');
  return readdirSync(scratch).sort();
}

it('sweeps the folder of a dead owner even if a crash has left it empty', async () => {
  const scratch = folderWith();
  const living = await makeRunFolder(scratch, 'living-1-2');
  const dead = await makeRunFolder(scratch, 'dead-3-4');
  for (const name of readdirSync(dead)) rmSync(join(dead, name));

  expect(await leftAfterSweeping(scratch)).toEqual([basename(living)]);
});

it("spares a trial's folder for an hour, and what is no run's for ever", async () => {
  const scratch = folderWith({ 'other/file': '' });
  const [recent, old] = [await makeRunFolder(scratch, ''), await makeRunFolder(scratch, '')];
  for (const folder of [old, join(scratch, 'other')]) utimesSync(folder, 0, 0);

  expect(await leftAfterSweeping(scratch)).toEqual(['other', basename(recent)]);
});

it('judges the folders of an older release by their owner files', async () => {
  const scratch = folderWith({
    'sandbox-aaaaaa/owner': 'living-1-2',
    'sandbox-bbbbbb/owner': 'dead-3-4',
    'sandbox-cccccc/stdout': '',
    'sandbox-dddddd/stdout': '',
  });
  utimesSync(join(scratch, 'sandbox-dddddd'), 0, 0);

  expect(await leftAfterSweeping(scratch)).toEqual(['sandbox-aaaaaa', 'sandbox-cccccc']);
});
