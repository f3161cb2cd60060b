import { expect, it } from 'vitest';
import { claimWith } from '../../../test/support/claims.ts';
import { describeTarget, expectedValue, formatMeasured } from './target.ts';

it.each([
  [{ expected: '"−0.0456"' }, '−0.0456 ± 0.00005', -0.0456],
  [{ expected: '"246,775"', tolerance: '{ rel = 0.07 }' }, '246,775 ± 7%', 246775],
  [{ expected: '"71.9%"', tolerance: '{ rel = 0.01 }' }, '71.9% ± 1% of it', 71.9],
  [{ expected: '"71.9%"', unit: '"fraction"' }, '0.719 (71.9%) ± 0.0005', 0.719],
  [{ at_least: '1', at_most: '2' }, '≥ 1 and ≤ 2', null],
  [{ at_most: '"0.05"', tolerance: '{ abs = 0.01 }' }, '≤ 0.05, give or take 0.01', null],
  [{ expected: 'false' }, 'false', false],
])('%j is described as "%s", and expects %j', (fields, words, value) => {
  const claim = claimWith(fields);
  expect([describeTarget(claim), expectedValue(claim)]).toEqual([words, value]);
});

it.each([
  ['"-0.0456"', -0.04560234, '-0.045602'],
  ['"246,775"', 246775, '246775'],
  ['"1.5"', 0, '0'],
  ['"1.5"', null, '—'],
  ['true', false, 'false'],
])('beside %s, a measured %j is shown as %s', (expected, measured, shown) => {
  expect(formatMeasured(claimWith({ expected }), { measured })).toBe(shown);
});
