import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { folderWith } from '../../../test/support/folders.ts';
import { refusalOf } from '../../../test/support/refusals.ts';
import { readUntrusted } from './read-untrusted.ts';

it('a regular file is read up to the limit, and refused past it', async () => {
  const folder = folderWith({ 'a/b': 'abc' });
  expect(String(await readUntrusted(folder, 'a/b', 3))).toBe('abc');
  expect((await refusalOf(readUntrusted(folder, 'a/b', 2))).code).toBe('too-large');
});

it.each(['gone', 'a', 'a/b/c', 'link', 'door/private', '../private', 'pipe'])(
  '"%s" is no regular file of the folder, and reads as absent',
  async (path) => {
    const outer = folderWith({
      private: 'x',
      'in/a/b': '1',
      'in/link': { link: '../private' },
      'in/door': { link: '..' },
    });
    execFileSync('mkfifo', [join(outer, 'in/pipe')]);
    expect(await readUntrusted(join(outer, 'in'), path, 100)).toBeUndefined();
  },
);
