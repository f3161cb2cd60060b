import { encodeText, parseSettings } from '@replab/contracts';
import { MemoryBlobs } from '@replab/workspace/testing';
import { expect, it } from 'vitest';
import { castingFrom, readCast } from './cast.ts';

const { roles } = parseSettings(encodeText('[roles.reviewer]\nagent = "Codex"'));
const cast = (...typed) => readCast(new MemoryBlobs(), castingFrom(typed, roles));
const [claude, codex] = [{ driver: 'claude-code' }, { driver: 'codex' }];

it.each([
  [[], { agent: claude, roles: { reviewer: codex } }],
  [['claude-code'], { agent: claude }],
  [['reviewer=claude-code'], { agent: claude }],
  [['Assistant = claude-code', 'codex'], { agent: codex, roles: { ra: claude } }],
])('casts --agent %j over the settings', async (typed, expected) => {
  expect(await cast(...typed)).toEqual(expected);
});

it('takes an equals sign in a path for part of the path, and corrects a misspelt role', () => {
  expect(castingFrom(['command:a=b'], roles)).toEqual({ agent: 'command:a=b', roles: {} });
  expect(() => castingFrom(['reviwer=codex'], roles)).toThrow('did you mean "reviewer"');
});
