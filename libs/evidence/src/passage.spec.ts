import { expect, it } from 'vitest';
import { claimWith } from '../../../test/support/claims.ts';
import { findPassage } from './passage.ts';

const isFound = (expected, text) =>
  findPassage(claimWith({ expected: `"${expected}"` }), text).found;

it.each([
  ['-0.0456', 'the slope was \u20100.0456.'],
  ['-0.0456', 'β = − 0.0456, so'],
  ['-0.0456', 'a & $-$0.0456 \\\\'],
  ['\u22120.0456', '| -0.0456 |'],
  ['71.9%', 'reaches 71.9\\% on'],
  ['0.719', 'reaches 71.9 % on'],
  ['246,775', 'of 246775 words'],
  ['246775', 'of 246,775 words'],
  ['246,775', 'of 246 775 words'],
  ['775', 'row 246 775 12'],
  ['0.05', '(p = .05)'],
  ['20', 'from 10–20 days'],
  ['0.0012', 'was 1.2 × 10−3 in'],
  ['1.559', '結果は1.559です'],
])('%s is found in %j', (expected, text) => {
  expect(isFound(expected, text)).toBe(true);
});

it.each([
  ['0.0456', 'the slope was \u22120.0456.'],
  ['-0.0456', 'the slope was 0.0456.'],
  ['1.559', 'gave 11.559 and 1.5591'],
  ['559', 'gave 1.559'],
  ['775', 'of 246,775 words'],
  ['-20', 'from 10–20 days'],
  ['1.2', 'version 1.2.3 gave 1.2e-3'],
  ['50', 'with ResNet50'],
  ['1', ''],
])('%s is not found in %j', (expected, text) => {
  expect(isFound(expected, text)).toBe(false);
});

const filler = 'Nothing of note is said here. '.repeat(60);
const PAPER = `The mass was 1.41 grams. ${filler}\n\nTable 3. Estimates\nModel a b\nOurs 120.04 1.41\nTheirs 121.08 1.56\n\n${filler} The variance grows with time. ${filler}`;

it("of several places that print the value, the claim's source or words choose one", () => {
  const passageOf = (fields) => findPassage(claimWith({ expected: '"1.41"', ...fields }), PAPER);
  expect(passageOf({ source: '"Table 3"' }).passage).toBe('Ours 120.04 1.41');
  expect(passageOf({ statement: '"The mass in grams"' }).passage).toBe('The mass was 1.41 grams.');
});

it('a value that is not printed is warned of, beside the passage that its words point to', () => {
  const claim = claimWith({ expected: '"9.99"', statement: '"The variance grows"' });
  expect(findPassage(claim, PAPER)).toEqual({
    found: false,
    passage: 'The variance grows with time.',
  });
});

it('a range is found only when both its ends are printed', () => {
  const rangeTo = (at_most) => findPassage(claimWith({ at_least: '1.41', at_most }), PAPER).found;
  expect([rangeTo('1.56'), rangeTo('9.99')]).toEqual([true, false]);
});

it('a claim of true or false has no number to miss', () => {
  const claim = claimWith({ expected: 'true', statement: '"Zebras (all*) [win"', source: '"§(2"' });
  expect(findPassage(claim, PAPER)).toEqual({ found: true, passage: null });
});

it('a passage is one short line with no terminal escapes', () => {
  const text = `${'word '.repeat(5000)}\x1b[2J gave\n1.41 ${'word '.repeat(5000)}`;
  const { passage } = findPassage(claimWith({ expected: '"1.41"' }), text);
  expect(passage).toMatch(/^… word .* \[2J gave 1\.41 word .* …$/);
  expect(passage).not.toContain('\x1b');
  expect(passage.length).toBeLessThan(300);
});
