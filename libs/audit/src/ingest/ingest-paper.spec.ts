import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { expect, it } from 'vitest';
import { ingestPaper } from './index.ts';

const read = (content) => ingestPaper('paper.md', Buffer.from(content));

const SAVES = [
  (text) => Buffer.from(`\uFEFF${text}`),
  (text) => Buffer.from(text.replaceAll('\n', '\r\n')),
  (text) => Buffer.from(`\uFEFF${text.replaceAll('\n', '\r\n')}`, 'utf16le'),
  (text) => Buffer.from(`\uFEFF${text}`, 'utf16le').swap16(),
];

const CODE = [
  'x = 1',
  '  y',
  '# c',
  '<b>',
  '- a',
  '',
  '"e\u0301\u2126😀"',
  '``',
  '<!--',
  'a &amp; \\*',
];
const fences = fc.record({
  prose: fc.constantFrom('Text', '# Title', '<div>', '<!-- c -->', '***'),
  container: fc.constantFrom(['', ''], ['> ', '> '], ['- ', '  '], ['1. > ', '   > ']),
  fence: fc.constantFrom('```', '~~~', '`````'),
  hint: fc.constantFrom('python', 'R', 'bash', 'js', 'text', 'python repro:skip'),
  code: fc.array(fc.constantFrom(...CODE), { maxLength: 5 }).map((lines) => ['go', ...lines]),
});

it('each block is found with its own code and line, however the file was saved', () => {
  const property = fc.property(fc.array(fences, { minLength: 1, maxLength: 6 }), (parts) => {
    const lines = [];
    const expected = [];
    for (const { prose, container, fence, hint, code } of parts) {
      const line = lines.push(prose, '', container[0] + fence + hint);
      lines.push(...[...code, fence].map((text) => container[1] + text), '');
      if (!/text|skip/.test(hint))
        expected.push({ line, codeLine: line + 1, code: code.join('\n') });
    }
    const text = lines.join('\n');
    const clean = read(text);
    expect(clean).toMatchObject({ blocks: expected, notes: [] });
    for (const save of SAVES) expect(read(save(text))).toEqual(clean);
  });
  fc.assert(property, { seed: 5, numRuns: 300 });
});

it("in any jumble of markup, a block's lines are the ends of the file's lines", () => {
  const markup = fc.constantFrom(
    ...['```', '````', '~~~', ':::', '---', '+++', '{code-cell}', '{note}', '{r a}', 'python'],
    ...['\n', '\n', '\n', '\n', '> ', '- ', '  ', 'x', '#| a: b', ':tags:', '<!--', '-->', '<p>'],
    ...['\n```py\n', '\n```\n', '\n:::{code-cell}\n', '\n:::\n', '\n````{note}\n'],
  );
  let seen = 0;
  const property = fc.property(fc.array(markup, { maxLength: 50, size: 'max' }), (parts) => {
    const lines = parts.join('').split('\n');
    for (const { code, codeLine } of read(parts.join('')).blocks) {
      seen++;
      code.split('\n').forEach((text, at) => {
        expect(lines[codeLine - 1 + at].endsWith(text)).toBe(true);
      });
    }
  });
  fc.assert(property, { seed: 5, numRuns: 2000 });
  expect(seen).toBeGreaterThan(500);
});

it('a long paper has the fences that one parse of the whole of it finds', () => {
  const run = fc.tuple(
    fc.constantFrom(
      ...['```py\nx', '```', '~~~py\nx', '~~~', '- ```py\n  x', '  ```', '> ```py\n> x', '> y'],
      ...['', 'a', '  b', '    c', '- d', '<!--', '-->', '<pre>', 'a</pre>', '# e'],
    ),
    fc.constantFrom(1, 1, 1, 1, 2, 49, 98, 99, 100),
  );
  const fencesIn = (node) =>
    node.lang === 'py'
      ? [{ line: node.position.start.line, code: node.value }]
      : (node.children ?? []).flatMap(fencesIn);
  const property = fc.property(fc.array(run, { minLength: 5, maxLength: 9 }), (runs) => {
    const text = runs.flatMap(([line, count]) => Array(count).fill(line)).join('\n') + '\n\nend';
    expect(read(text).blocks).toMatchObject(fencesIn(fromMarkdown(text)));
  });
  fc.assert(property, { seed: 5, numRuns: 100 });
});

it('code that looks like deep lists or quotes is kept as it is', () => {
  const code = `x = '''\n${'> '.repeat(50)}a\n${' '.repeat(200)}- 1\n'''`;
  expect(read(`~~~py\n${code}\n~~~\n${'- '.repeat(40)}`).blocks).toMatchObject([{ code }]);
});

it('a paper in Windows-1252 is read', () => {
  expect(read(Buffer.from('```r\n"é"\n```', 'latin1')).blocks[0].code).toBe('"é"');
});

const nested = (depth) =>
  Array.from({ length: depth }, (_, at) => `${'`'.repeat(depth + 3 - at)}{note}`).join('\n');

it.each([
  ['not a text file', () => gzipSync('# A paper')],
  ['not a text file', () => '%PDF-1.7\n'],
  ['Git LFS', () => 'version https://git-lfs.github.com/spec/v1\n'],
  ['64 MiB', () => Buffer.alloc(64 * 1024 ** 2 + 1)],
  ['4 MiB', () => 'a'.repeat(4 * 1024 ** 2 + 1)],
  ['20,000 lines', () => 'a\n'.repeat(20_001)],
  ['1,000 blocks', () => '```py\nx\n```\n'.repeat(1001)],
  ['marks of lists', () => '- - - a\n'.repeat(17_000)],
  ['in one list item or quote', () => '> a\n' + 'b\n'.repeat(1001)],
  ['accents', () => 'a' + '\u0301\u0323'.repeat(1e5)],
  ['nested directives', () => `${nested(5)}\n${'a\n'.repeat(19_000)}~~~`],
  ['lists and quotes deeper', () => `${'> - '.repeat(1e5)}a`],
  ['directives deeper', () => nested(9)],
])('a paper is refused: %s', (message, content) => {
  const problem = { mode: 'unreadable-paper', message: expect.stringContaining(message) };
  expect(() => read(content())).toThrow(
    expect.objectContaining({ problem: expect.objectContaining(problem) }),
  );
});
