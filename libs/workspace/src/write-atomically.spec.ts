import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { folderWith } from '../../../test/support/folders.ts';
import { writeAtomically } from './write-atomically.ts';

it('a link is replaced, not followed, by a file with the given permissions', async () => {
  const folder = folderWith({ target: 'old', a: { link: 'target' } });
  await writeAtomically(join(folder, 'a'), 'new', 0o600);
  const texts = ['a', 'target'].map((name) => readFileSync(join(folder, name), 'utf8'));
  expect(texts).toEqual(['new', 'old']);
  expect(statSync(join(folder, 'a')).mode & 0o777).toBe(0o600);
});

it('a write that fails half way leaves the old file, and nothing else', async () => {
  const folder = folderWith({ a: 'old' });
  async function* failing() {
    yield Buffer.from('half');
    throw new Error('The source broke off.');
  }
  await expect(writeAtomically(join(folder, 'a'), failing())).rejects.toThrow('broke off');
  expect([readdirSync(folder), readFileSync(join(folder, 'a'), 'utf8')]).toEqual([['a'], 'old']);
});
