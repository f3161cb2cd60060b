import { expect, it } from 'vitest';
import { refusalOf } from '../../../../test/support/refusals.ts';
import { parseSettings } from '../settings.ts';
import { encodeText } from '../text.ts';

const parse = (lines) => parseSettings(encodeText(`[sandbox]\n${lines}`)).sandbox;

it('what is left out stays unset, so that the environment can say it', () => {
  const { proxy, no_proxy, ca_bundle, mirrors } = parse('mirrors.cran = " https://r.example "');
  expect([proxy, no_proxy, ca_bundle]).toEqual([undefined, undefined, undefined]);
  expect(mirrors).toEqual({ cran: 'https://r.example' });
});

it('no_proxy may be pasted from the variable, or be a list', () => {
  expect(parse('no_proxy = "a,b"').no_proxy).toEqual(['a,b']);
  expect(parse('no_proxy = ["a", "b"]').no_proxy).toEqual(['a', 'b']);
});

it.each([
  ['[sandbox.mirrors]\npipy = "https://mirror.example"', 'did you mean "pypi"?'],
  ['cran = "https://mirror.example"', 'it belongs under another heading'],
  ['proxy = 3128', 'sandbox.proxy: expected string'],
])('%j is refused, and the message says: %s', async (lines, words) => {
  expect((await refusalOf(() => parse(lines))).message).toContain(words);
});
