import { expect, it } from 'vitest';
import { ingestPaper } from './index.ts';

const save = (notebook) => JSON.stringify({ nbformat: 4, ...notebook }, null, 1);
const read = (text, name = 'a.ipynb') => ingestPaper(name, Buffer.from(text));
const code = (source, tags = []) => ({ cell_type: 'code', metadata: { tags }, source });

it("code cells run, each at the file's line that holds its source", () => {
  const text = save({
    cells: [
      { cell_type: 'markdown', source: ['# Title\n', '```python\n', 'no\n', '```'] },
      { cell_type: 'raw', source: 'no' },
      { outputs: [{ source: ['"cells": [\\'] }], ...code(['# repro: a\n', '%%bash\r\n', 'ls']) },
      code('1/0\n', ['raises-exception', 'repro:b']),
      code(['no'], ['skip-execution']),
      code(['no'], ['repro:skip']),
      code([]),
    ],
    metadata: { tags: ['x'] },
  });
  const lineOf = (part) => text.split('\n').findIndex((line) => line.includes(part)) + 1;
  expect(read(text)).toMatchObject({
    title: 'Title',
    tags: ['x'],
    blocks: [
      { cell: 3, line: lineOf('# repro'), codeLine: lineOf('%%'), name: 'a', code: '%%bash\nls' },
      { cell: 4, line: lineOf('1/0'), name: 'b', code: '1/0', mayFail: true },
    ],
  });
  expect(read(text, 'a.ipynb.txt')).toEqual(read(text));
});

it('a notebook of version 3 is read', () => {
  const cells = [
    { cell_type: 'heading', level: 1, source: ['Old'] },
    { cell_type: 'code', language: 'python', input: ['a\n', 'b'] },
  ];
  expect(read(save({ nbformat: 3, worksheets: [{ cells }] }))).toMatchObject({
    title: 'Old',
    blocks: [{ cell: 2, line: 17, language: 'python', code: 'a\nb' }],
  });
});

it('the kernel gives the language, and one that cannot run gives a note', () => {
  const under = (kernelspec) => read(save({ cells: [code('1')], metadata: { kernelspec } }));
  expect(under({ language: 'R' }).blocks).toMatchObject([{ language: 'r' }]);
  expect(under({ name: 'research-env' }).blocks).toMatchObject([{ language: 'python' }]);
  expect(under({ name: 'julia-1.9' })).toMatchObject({
    blocks: [],
    notes: [expect.stringContaining('julia')],
  });
});

it("Quarto's front matter is read from the first cell", () => {
  const front = { cell_type: 'raw', source: '---\ntitle: Q\ntags: a, b\n---' };
  expect(read(save({ cells: [front] }))).toMatchObject({ title: 'Q', tags: ['a', 'b'] });
});

it.each(
  [
    ['{\n"cells": [\n{"a": "cut', 'not valid JSON', 3],
    ['{\n"cells": []\n"nbformat": 4}', 'not valid JSON', 3],
    ['', 'not valid JSON', 1],
    ['{\n<<<<<<< HEAD\n', 'merge conflict', 2],
    ['null', 'no list of cells', undefined],
    ['{"cells": [7]}', 'Cell 1 of the notebook has no cell_type', undefined],
    [save({ cells: [code([1])] }), 'not text', 9],
    ['['.repeat(1e6), 'deeper than the limit', 1],
  ].map(([text, message, line]) => [message, line, text]),
)('%s, at line %s', (message, line, text) => {
  const problem = { mode: 'unreadable-paper', message: expect.stringContaining(message), line };
  expect(() => read(text)).toThrow(
    expect.objectContaining({ problem: { ...problem, remedy: expect.any(String) } }),
  );
});
