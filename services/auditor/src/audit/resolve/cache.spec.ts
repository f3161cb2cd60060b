import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { INSTANCE } from '@replab/host';
import { expect, it } from 'vitest';
import { folderWith } from '../../../../../test/support/folders.ts';
import { obtain } from './cache.ts';

/** One audit that obtains ten bytes, from a shelf with room for twenty, and then ends. */
async function audit(cache, key) {
  const place = { cache, folder: folderWith(), signal: new AbortController().signal };
  const shelf = { name: 'things', maxAgeMs: 60_000, maxBytes: 20 };
  const make = async () => ({ value: key, bytes: 10 });
  const kept = await obtain(place, shelf, { key, fresh: false, make });
  rmSync(place.folder, { recursive: true });
  return kept;
}

it('keeps the cache within its size', async () => {
  const cache = folderWith();
  const kept = [];
  for (const key of ['a', 'b', 'c', 'd']) kept.push(await audit(cache, key));
  expect(kept.filter(({ folder }) => existsSync(folder))).toHaveLength(2);
  expect(existsSync(kept[3].folder)).toBe(true);
});

it('passes over and removes what a killed process left unfinished', async () => {
  const entry = `a-${Date.now()}-0`;
  const killed = INSTANCE.replace(/-.*/, '-0-0');
  const cache = folderWith({
    [`things/${entry}/half`]: '',
    [`things/holds/${entry}@${killed}@0`]: { link: folderWith() },
  });
  expect((await audit(cache, 'a')).value).toBe('a');
  expect(existsSync(join(cache, 'things', entry))).toBe(false);
});
