import { expect, it } from 'vitest';
import { refusalOf } from '../../../../test/support/refusals.ts';
import { parseGitUrl } from './git-url.ts';

it.each([
  ['https://me:secret@git.example/a.git', 'https://git.example/a.git', undefined],
  ['https://secret@git.example/a.git?token=secret#v1', 'https://git.example/a.git', 'v1'],
  ['git+ssh://git:secret@git.example:2222/a.git', 'ssh://git@git.example:2222/a.git', undefined],
  [' git@git.example:owner/a.git#fix/one\n', 'git@git.example:owner/a.git', 'fix/one'],
  ['https://github.com/owner/a/tree/v1.0/', 'https://github.com/owner/a', 'v1.0'],
  ['https://git.example/group/a/-/commit/abc1234', 'https://git.example/group/a', 'abc1234'],
])('%j is recorded as %s, at %s', (typed, shown, ref) => {
  expect(parseGitUrl(typed)).toMatchObject({ shown, ref });
});

it.each(['code', './a@b:c', '/srv/code#2', 'ext::sh'])('%j is a folder, not a URL', (typed) => {
  expect(parseGitUrl(typed)).toBeUndefined();
});

it.each([
  'ftp://me:secret@git.example/a',
  'https://me:secret/x@git.example/a',
  'https://me:secret#x@git.example/a',
  'https://git.example/a#--depth=1',
])('%j is refused, and its password is not repeated', async (typed) => {
  expect((await refusalOf(() => parseGitUrl(typed))).message).not.toContain('secret');
});
