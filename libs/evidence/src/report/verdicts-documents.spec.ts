import { encodeText } from '@replab/contracts';
import { expect, it } from 'vitest';
import { claimWith } from '../../../../test/support/claims.ts';
import { variedVerdicts } from '../../../../test/support/verdicts.ts';
import { measure } from '../measure.ts';
import { verdictsJson, verdictsMarkdown } from './verdicts-documents.ts';

const claims = [
  claimWith({ expected: '"-0.0456"', headline: 'true' }),
  claimWith({ id: '"b2"', expected: '"1.559"' }),
];
const verdicts = {
  name: 'budworm',
  result: 'partially-replicated',
  tree: 'a'.repeat(64),
  claims,
  measurements: [measure(claims[0], [encodeText('{"v": -0.04560234}')])],
};

it('the JSON gives every claim with its exact value, and one never measured as not run', () => {
  expect(JSON.parse(verdictsJson(verdicts))).toMatchObject({
    result: 'partially-replicated',
    tree: verdicts.tree,
    claims: [
      { id: 'beta', expected: '-0.0456', measured: -0.04560234, verdict: 'replicated' },
      { id: 'b2', measured: null, verdict: 'not-run' },
    ],
  });
});

it('the Markdown gives the result, a tally and a row for each claim', () => {
  const text = verdictsMarkdown(verdicts);
  expect(text).toContain(
    '**Result: partially replicated.** Of 2 claims: 1 replicated, 1 not run. 1 is uncontrolled.',
  );
  expect(text).toContain('| beta (headline) | -0.0456 ± 0.00005 | -0.045602 | replicated |');
  expect(text).toContain('| b2 | 1.559 ± 0.0005 | — | not run |');
});

it("an agent's markup stays text", () => {
  const statement = '![x](a.png) <b>|**ok** $x$ \\input{y} `z` @key &amp; a--b';
  const text = verdictsMarkdown({ ...verdicts, claims: [{ ...claims[0], statement }] });
  expect(text).toContain(
    '!\\[x\\](a.png) \\<b\\>\\|\\*\\*ok\\*\\* \\$x\\$ \\\\input\\{y\\} \\`z\\` \\@key \\&amp; a\\--b.',
  );
});

it('both give the grounds of each verdict and the deviations, and headline claims come first', () => {
  const { claims, deviations } = JSON.parse(verdictsJson(variedVerdicts()));
  expect(claims[3]).toMatchObject({
    evidence: 'jobs',
    control_outcome: 'uncontrolled',
    suppliers: [{ supplier: 'assistant', altered: true }],
  });
  expect(deviations.claims).toMatchObject([
    { what: 'tolerance', old: '-0.0456 ± 1e-7', new: '-0.0456 ± 0.00005', approved_by: 'ada' },
    { claim: 'hard', what: 'removed', old: '7.77 ± 0.005: It holds', event: 41 },
  ]);
  const text = verdictsMarkdown(variedVerdicts());
  expect(text).toMatch(/:-+ \|\n\| test\\_acc \(headline\)/);
  expect(text).toContain('| 2.31 | replicated | job outputs, **uncontrolled** |');
  expect(text).toContain('- upstream/fit.py: changed, +1 −1 lines');
});
