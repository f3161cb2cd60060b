import type { AuditedPaper } from '@replab/contracts';
import { type Candidate, chooseBlocks } from './blocks.ts';
import { piecesOf } from './commonmark.ts';
import { readFrontMatter } from './front-matter.ts';
import { isTooDeep } from './hidden-markup.ts';
import { checkSize, MAX_CELLS, MAX_CODE_BYTES, SPLIT, tooMany, unreadable } from './limits.ts';
import { firstHeading } from './markdown.ts';
import { kernelHint, tagsOf, textAt, valueAt } from './metadata.ts';
import { parseNotebook, RESAVE, sourceLines } from './notebook-json.ts';
import { Notes } from './notes.ts';
import { unixLines } from './paper-text.ts';

interface Cell {
  readonly data: unknown;
  readonly type: string;
  readonly number: number;
  readonly line: number;
  readonly source: string;
}

/** How much of the notebook's prose is searched for its title. */
const TITLE_SEARCH_LENGTH = 4000;

export function ingestNotebook(text: string): AuditedPaper {
  const lines = sourceLines(text);
  const notebook = parseNotebook(text);
  const cells = cellsOf(notebook, lines);
  const metadata = valueAt(notebook, 'metadata');
  const notes = new Notes();
  // Quarto keeps front matter in the first cell.
  const opening = cells[0]?.type === 'code' ? undefined : cells[0];
  const front = readFrontMatter(opening?.source.split('\n', 5000) ?? [], opening?.line ?? 1, notes);
  const kernel = kernelHint(metadata);
  const code = cells.filter(({ type }) => type === 'code');
  const size = code.reduce((sum, { source }) => sum + source.length, 0);
  checkSize("The notebook's code", size, MAX_CODE_BYTES, SPLIT);
  const candidates = code.map((cell) => candidateOf(cell, kernel));
  const blocks = chooseBlocks(candidates, front.data, notes);
  return {
    title:
      textAt(front.data, 'title') ??
      textAt(metadata, 'title') ??
      headingOf(cells, front.length) ??
      null,
    tags: tagsOf(valueAt(front.data, 'tags') === undefined ? metadata : front.data),
    blocks,
    notes: notes.sentences(),
  };
}

function cellsOf(notebook: unknown, lines: ReadonlyMap<string, number>): Cell[] {
  // nbformat 3 has worksheets, and calls a code cell's source its input.
  const sheets = valueAt(notebook, 'worksheets');
  const lists = Array.isArray(sheets)
    ? sheets.map((sheet, at) => [`worksheets/${at}/cells`, valueAt(sheet, 'cells')] as const)
    : [['cells', valueAt(notebook, 'cells')] as const];
  const cells: Cell[] = [];
  for (const [path, list] of lists) {
    if (!Array.isArray(list)) throw unreadable('The notebook has no list of cells.', RESAVE);
    list.forEach((data: unknown, at) => {
      const line = lines.get(`${path}/${at}`);
      const number = cells.length + 1;
      if (number > MAX_CELLS) throw tooMany('cells', MAX_CELLS, line);
      const type = textAt(data, 'cell_type');
      const parts = [valueAt(data, 'source') ?? valueAt(data, 'input') ?? ''].flat();
      if (type === undefined || !parts.every((part) => typeof part === 'string')) {
        const fault = type === undefined ? 'has no cell_type' : 'has a source that is not text';
        throw unreadable(`Cell ${number} of the notebook ${fault}.`, RESAVE, line);
      }
      cells.push({ data, type, number, line: line ?? 1, source: unixLines(parts.join('')) });
    });
  }
  return cells;
}

function candidateOf({ data, number, line, source }: Cell, kernel: string): Candidate {
  const metadata = valueAt(data, 'metadata');
  const tags = tagsOf(metadata);
  const marks = tags.flatMap((tag) => /^repro: ?(.+)/i.exec(tag)?.[1] ?? []);
  const options = new Map([['tags', tags.join(' ')]]);
  const name = textAt(metadata, 'name');
  if (name !== undefined) options.set('name', name);
  // Version 3 says "python" of every cell, whatever the kernel.
  const hint = kernel === 'python' ? (textAt(data, 'language')?.toLowerCase() ?? kernel) : kernel;
  return {
    info: { kind: 'notebook', hint, options, mark: marks.includes('skip') ? 'skip' : marks[0] },
    lines: source.replace(/\n$/, '').split('\n'),
    line,
    codeLine: line,
    cell: number,
  };
}

function headingOf(cells: readonly Cell[], frontMatterLength: number): string | undefined {
  const prose = cells.flatMap(({ type, source, number }) => {
    if (type === 'heading') return [`# ${source}`];
    if (type !== 'markdown') return [];
    const lines = source.slice(0, TITLE_SEARCH_LENGTH).split('\n');
    return [lines.slice(number === 1 ? frontMatterLength : 0).join('\n')];
  });
  const lines = prose.join('\n\n').slice(0, TITLE_SEARCH_LENGTH).split('\n');
  return firstHeading(piecesOf(lines.filter((line) => !isTooDeep(line)).slice(0, 500), 1));
}
