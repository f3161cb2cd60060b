import fc from 'fast-check';
import { expect, it } from 'vitest';
import { groupAlike } from './alike.ts';

it('finds the groups that comparing each proposal with every group would', () => {
  const sentence = fc.uniqueArray(fc.constantFrom(...'abcdefghi'), { minLength: 1 });
  const property = fc.property(fc.array(sentence, { minLength: 30, maxLength: 60 }), (all) => {
    const wanted = [];
    for (const words of all) {
      const isAlike = ([first]) =>
        4 * first.filter((word) => words.includes(word)).length >=
        3 * new Set([...first, ...words]).size;
      if (!wanted.find(isAlike)?.push(words)) wanted.push([words]);
    }
    const groups = groupAlike(all.map((words) => ({ role: 'ra', said: words.join(' '), words })));
    expect(groups.map(({ members }) => members.map(({ words }) => words))).toEqual(wanted);
  });
  fc.assert(property, { seed: 1 });
});
