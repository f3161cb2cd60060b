import { expect, it } from 'vitest';
import { refusalOf } from '../../../test/support/refusals.ts';
import { encodeText } from './text.ts';
import { parseToml } from './toml.ts';

const parse = (text) => parseToml(encodeText(text), 'a.toml');

it('a BOM and CRLF change nothing, even inside a string of several lines', () => {
  const text = '# note\n[t]\ns = """\none\ntwo"""\n';
  expect(parse(`\uFEFF${text.replaceAll('\n', '\r\n')}`)).toEqual({ t: { s: 'one\ntwo' } });
});

it('text pasted with its code fence and non-breaking spaces reads like a clean file', () => {
  expect(parse('```toml\n\u00A0name\u00A0=\u00A0"a\u00A0b"\n```\n')).toEqual({ name: 'a\u00A0b' });
  expect(parse("s = '''\n```\n'''")).toEqual({ s: '```\n' });
});

it.each([
  ['name = “a”', /straight quotes/],
  ['names = ["a",\u00A0"b"]', /non-breaking space/],
  ['path = "C:\\Users\\me"', /single quotes/],
  ['tokens = 500k', /double quotes/],
  ['slope = \u22120.0456', /double quotes/],
  ['first = 2', /only once/],
  ['[table', /Correct that line/],
])('%j is refused with its line and a remedy', async (line, remedy) => {
  const refusal = await refusalOf(() => parse(`first = 1\r\n${line}\r\n`));
  expect(refusal.message).toMatch(/^a\.toml, line 2, is not valid TOML \(.+\): \S/);
  expect(refusal.remedy).toMatch(remedy);
});

it('a file past the limit of size or of nesting is refused', async () => {
  expect((await refusalOf(() => parse('#'.repeat(300_000)))).message).toMatch(/limit is 256 KiB/);
  const nested = `a = ${'['.repeat(50_000)}${']'.repeat(50_000)}`;
  expect((await refusalOf(() => parse(nested))).message).toMatch(/nested/);
});
