import { expect, it } from 'vitest';
import { ingestPaper } from './index.ts';

/** In these documents, ' at the start of a fence stands for a backtick. */
const read = (text) =>
  ingestPaper('paper.md', Buffer.from(text.replace(/'{3,}/g, (run) => '`'.repeat(run.length))));
const codes = (text) => read(text).blocks.map(({ code }) => code);
const fence = (info, code = 'x') => `'''${info}\n${code}\n'''\n`;

it.each([
  ['tildes', '~~~python\nx\n~~~', ['x']],
  ['a list', "1. a\n\n   '''py\n   if a:\n     x\n   '''", ['if a:\n  x']],
  ['a quote in a list', "- > '''py\n  > x\n  > '''", ['x']],
  ['a longer fence', `''''markdown\n${fence('python')}''''`, []],
  ['an indented block', '    x = 1\n', []],
  ['a comment', `<!--\n\n${fence('python')}\n-->\n${fence('python', 'y')}`, ['y']],
  ['a tag', `<details>\n${fence('python', 'a\n\n<b')}</details>\n${fence('py')}`, ['a\n\n<b', 'x']],
  ['nothing', fence('python', '  ') + fence('python', '# repro: a'), []],
  ['a rule at the start', `---\n${fence('python')}---\n`, ['x']],
  ['colons', ':::{code-cell}\n# a\n\n~~~\n:::\n\n:::{code-cell}\ny\n:::', ['# a\n\n~~~', 'y']],
  ['colons in a fence', '~~~md\n:::{code-cell}\nx\n:::\n~~~', []],
  ['a colon directive', `::::{tab-set}\n:::{tab-item} A\n${fence('{code-cell}')}:::\n::::`, ['x']],
  ['a Quarto div', `::: {.callout-note}\n${fence('{python}')}:::`, ['x']],
  ['a code-block', `''''{code-block} md\n${fence('{code-cell}')}''''`, []],
  ['a colon code-block', `:::{code-block} md\n${fence('{code-cell}')}:::`, []],
  ['a caption with backticks', fence('{r, fig.cap="`a`"}') + fence('{r}', 'y'), ['x', 'y']],
])('a fence with %s runs only if its author means it to', (_, text, expected) => {
  expect(codes(text)).toEqual(expected);
});

it.each([
  ['python', ['Python', 'py', 'python3', 'IPython3', '{.python}', 'py title="a"', 'python{1,3}']],
  ['shell', ['sh', 'BASH', 'zsh', 'shell', '{bash}', '{r, engine="bash"}', '{code-cell} bash']],
  ['r', ['R', 'Rscript', '{r}', '{R a}', '{ r }', '{#a .r}']],
  ['javascript', ['js', 'node', 'mjs', 'JavaScript', '{node}']],
  [undefined, ['', 'console', 'pycon', 'shell-session', 'text', 'json', '{{python}}', '{=html}']],
])('hints for %s are known', (language, hints) => {
  for (const hint of hints) expect(read(fence(hint)).blocks[0]?.language, hint).toBe(language);
});

it.each([
  ['python repro:skip', 'x'],
  ['python repro:a', '# repro: skip\nx'],
  ['js', '// repro:skip\nx'],
  ['{r a, eval=FALSE}', 'x'],
  ['{r eval = F}', 'x'],
  ['{r}', '#| echo=TRUE, eval=FALSE\nx'],
  ['{python}', '#| fig-cap: a: "b\n#| eval: false # slow\nx'],
  ['{code-cell}', ':tags: [hide-input, skip-execution]\nx'],
  ['{code-cell}', '---\ntags:\n  - skip-execution\n---\nx'],
])('%s with %j is left out', (info, code) => {
  expect(codes(fence(info, code) + fence('{python}', 'y'))).toEqual(['y']);
});

it.each([
  ['python repro:table1', 'x', { name: 'table1', codeLine: 2 }],
  ['python', '# repro: table1\n%%bash\nx', { name: 'table1', codeLine: 3, code: '%%bash\nx' }],
  ['sh', '#!/bin/sh\n# repro: a\nx', { name: 'a', codeLine: 2 }],
  ['{r fit-1, error=TRUE}', 'x', { name: 'fit-1', mayFail: true }],
  ['{r, echo=FALSE}', 'x', { name: null, mayFail: false }],
  ['{r fit, repro:a}', 'x', { name: 'a' }],
  ['{r, fig.cap="eval=FALSE, repro:skip"}', 'x', { name: null }],
  ['{python}', '#| label: fig-a\n#| error: true\nx', { name: 'fig-a', mayFail: true, codeLine: 4 }],
  ['{code-cell}', ':tags: ["raises-exception"]\nx', { mayFail: true, code: 'x' }],
])('%s with %j is named and placed', (info, code, block) => {
  expect(read(fence(info, code)).blocks).toMatchObject([{ line: 1, ...block }]);
});

it.each([
  ['python', '>>> if a:\n...     b\n1\n... out\n>>> c', 'if a:\n    b\n\n\nc'],
  ['ipython', 'In [1]: a\nOut[1]: 1\nIn [2]: b', 'a\n\nb'],
  ['bash', '$ a \\\n  b\nout\n$ cat <<E\n$ c\nE\n$ c', 'a \\\n  b\n\ncat <<E\n$ c\nE\nc'],
  ['r', '> f(1,\n+ 2)\n[1] 3', 'f(1,\n2)\n'],
  ['python', 'def f():\n  """\n  >>> f()\n  """', 'def f():\n  """\n  >>> f()\n  """'],
])('a %s transcript runs its commands on their own lines', (info, text, code) => {
  expect(codes(fence(info, text))).toEqual([code]);
});

it('code cells in directives keep their lines, and take the language of the kernel', () => {
  const text = `---\nkernelspec:\n  name: ir\n---\n'''''{tab-set}\n''''{tab-item} A\n:sync: a\n${fence('{code-cell}')}''''\n'''''`;
  expect(read(text).blocks).toMatchObject([{ line: 8, codeLine: 9, language: 'r' }]);
});

it('beside executable cells, a plain fence runs only with a mark', () => {
  const paper = read(fence('python', 'a') + fence('{python}', 'b') + fence('py repro:c', 'c'));
  expect(paper.blocks.map(({ code }) => code)).toEqual(['b', 'c']);
  expect(paper.notes).toEqual([expect.stringMatching(/only shown.*\(line 1\)/)]);
  expect(codes(fence('{note}') + fence('{mermaid}') + fence('python', 'a'))).toEqual(['a']);
});

it("a document's eval: false holds for each cell that does not say otherwise", () => {
  const cells = fence('{r}', 'a') + fence('{r}', '#| eval: true\nb');
  expect(codes(`---\nexecute:\n  eval: false\n---\n${cells}`)).toEqual(['b']);
  const setup = 'knitr::opts_chunk$set(\n  comment = "#>", eval = FALSE\n)';
  expect(codes(fence('{r}', setup) + cells)).toEqual([setup, 'b']);
});

it.each([
  ['---\ntitle: A\ntags: [x, 3.10, x]\n---\n# B', 'A', ['x', '3.10']],
  ['---\ntags: x, y z\n...\n## The *B* `c` {#sec}', 'The B c', ['x', 'y z']],
  ['+++\ntitle = "A"\ntags = ["x"]\n+++', 'A', ['x']],
  [`${fence('sh', '# no')}\nB\n===`, 'B', []],
  ['', null, []],
])('the title and tags of %j are read', (text, title, tags) => {
  expect(read(text)).toMatchObject({ title, tags, notes: [] });
});

it.each([
  [`---\ntitle: [a\n---\n${fence('py')}`, /not valid YAML.*line 1/],
  [`---\ntitle: a\n${fence('py')}`, /front matter is never closed/],
  ["a\n\n'''py\nx\n", /fence is never closed.*line 3/],
  [fence('julia') + fence('py') + fence('Stata'), /julia, stata.*lines 1, 7/],
  [`${fence('py')}\n    '''py\n    y\n    '''`, /indented.*line 5/],
])('%j runs, with one note', (text, note) => {
  expect(read(text)).toMatchObject({
    blocks: [{ code: 'x' }],
    notes: [expect.stringMatching(note)],
  });
});

it('a name that is used twice means its first block', () => {
  expect(read(fence('py repro:a') + fence('py repro:a'))).toMatchObject({
    blocks: [{ name: 'a' }, { name: null }],
    notes: [expect.stringMatching(/"a" is used again.*line 4/)],
  });
});
