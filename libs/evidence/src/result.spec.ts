import { expect, it } from 'vitest';
import { overallResult } from './result.ts';

/** A star marks a headline claim; "unmeasured" stands for a claim with no measurement. */
it.each([
  ['replicated* replicated', 'replicated'],
  ['replicated* not-replicated', 'partially-replicated'],
  ['replicated* not-replicated*', 'partially-replicated'],
  ['replicated not-replicated', 'partially-replicated'],
  ['replicated unsupported', 'partially-replicated'],
  ['replicated unmeasured', 'partially-replicated'],
  ['inconclusive* replicated', 'partially-replicated'],
  ['not-replicated* replicated', 'not-replicated'],
  ['not-replicated* not-run*', 'not-replicated'],
  ['not-replicated inconclusive', 'not-replicated'],
  ['inconclusive* not-replicated', 'not-replicated'],
  ['inconclusive* not-replicated replicated', 'partially-replicated'],
  ['inconclusive unsupported not-run', 'inconclusive'],
  ['', 'inconclusive'],
])('the verdicts "%s" come to %s', (verdicts, result) => {
  const words = verdicts.match(/\S+/g) ?? [];
  const claims = words.map((word, n) => ({ id: `c${n}`, headline: word.endsWith('*') }));
  const measurements = words
    .map((word, n) => ({ claim: `c${n}`, verdict: word.replace('*', '') }))
    .filter(({ verdict }) => verdict !== 'unmeasured');
  expect(overallResult(claims, measurements)).toBe(result);
});
