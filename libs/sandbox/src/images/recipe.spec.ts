import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { folderWith } from '../../../../test/support/folders.ts';
import { readRecipe, stageRecipe } from './recipe.ts';

it('makes a copy of a read-only recipe that its owner can change and remove', async () => {
  const folder = folderWith({
    Dockerfile: 'ARG BASE=base\nRUN sh /recipe/run first\n',
    run: '',
    'steps/first.sh': '# First\n',
  });
  execFileSync('chmod', ['-R', 'a-w', folder]);
  const copy = join(folderWith(), 'recipe');
  await stageRecipe(await readRecipe(folder), copy, '');
  expect(execFileSync('find', [copy, '!', '-perm', '-u=w'], { encoding: 'utf8' })).toBe('');
});
