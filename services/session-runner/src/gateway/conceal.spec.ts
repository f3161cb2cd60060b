import { expect, it } from 'vitest';
import { conceal, concealInReply } from './conceal.ts';

it('hides a key that JSON had to escape', () => {
  const key = 'a"b\\c/d';
  expect(conceal(`${key} ${JSON.stringify(key)}`, key)).toBe('[key] "[key]"');
});

it("leaves a model's words alone when the key is a short, common word", () => {
  expect(concealInReply('a dummy variable', 'dummy')).toBe('a dummy variable');
});
