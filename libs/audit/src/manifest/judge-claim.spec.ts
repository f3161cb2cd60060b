import { encodeText } from '@replab/contracts';
import { describe, expect, it } from 'vitest';
import { judgeClaim, parseManifest } from './index.ts';

function judge(key: string, output: string | undefined, fields = 'expected = "0.913"') {
  const text = `[[claim]]\nid = "a"\noutput = "fit"\n${key && `key = "${key}"`}\n${fields}`;
  const [claim] = parseManifest('manifest.toml', encodeText(text)).manifest.claims;
  return judgeClaim(claim, output === undefined ? undefined : encodeText(output));
}

describe("an audit's claim", () => {
  it.each([
    ['', '0.913\n'],
    ['', '[1] 0.913\n'],
    ['', 'np.float64(0.913)'],
    ['accuracy', 'accuracy: 0.5\r\naccuracy: 0.913\r\nval_accuracy: 0.1\r\ndone'],
    ['accuracy', 'The Accuracy is 0.913.'],
    ['accuracy', 'loss=2, accuracy=9.13e-1, n=4'],
    ['accuracy', '\x1b[1maccuracy\x1b[0m   0.913'],
    ['accuracy', "{'accuracy': np.float64(0.913)}"],
    ['F1 (test):', '| F1 (test) | 0.913 |'],
    ['a.b[1]', '{"a": {"b": [0, 0.913]}}'],
    ['a.b', 'fitting\n{"a": {"b": 0.913}}\n'],
    ['a.b', 'fitting\n{\n  "a": {\n    "b": 0.913\n  }\n}\n'],
  ])('finds %j in %j', (key, output) => {
    expect(judge(key, output)).toMatchObject({ verdict: 'replicated', measured: 0.913 });
  });

  it('reads percentages, signs and answers', () => {
    expect(judge('mean', 'mean = 4.2%', 'expected = "4.2%"').verdict).toBe('replicated');
    expect(judge('mean', 'mean = 4.2%', 'expected = "4.2%"\nunit = "fraction"').measured).toBe(
      0.042,
    );
    expect(judge('b', 'b -0.913').measured).toBe(-0.913);
    expect(judge('ok', 'ok: True', 'expected = true').verdict).toBe('replicated');
  });

  it('gives the record of a value that disagrees', () => {
    expect(judge('accuracy', 'accuracy: 0.87')).toEqual({
      id: 'a',
      statement: 'accuracy is 0.913 ± 0.0005',
      expected: '0.913 ± 0.0005',
      measured: 0.87,
      verdict: 'not-replicated',
      reason: 'The measured 0.87 misses the target, 0.913 ± 0.0005.',
    });
  });

  it.each([
    ['x', undefined, 'not-run', 'No block named fit ran'],
    ['x', '\n', 'not-run', 'fit is empty'],
    ['x', 'max: 0.913', 'not-run', 'no number after "x"'],
    ['x', '{"y": 1}', 'not-run', 'holds "y"'],
    ['', 'x: 0.913', 'not-run', 'give the claim a key'],
    ['x', 'x: 0.913\nx: nan', 'inconclusive', '"nan"'],
    ['', '0,913', 'inconclusive', 'fit is the text "0,913"'],
  ])('does not guess at %j in %j', (key, output, verdict, reason) => {
    expect(judge(key, output)).toMatchObject({
      verdict,
      measured: null,
      reason: expect.stringContaining(reason),
    });
  });
});
