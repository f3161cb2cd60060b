import type { AuditedPaper } from '@replab/contracts';
import { type Candidate, chooseBlocks } from './blocks.ts';
import { LITERAL, withColonFences } from './colon-fences.ts';
import { headingText, type Piece, piecesOf } from './commonmark.ts';
import { readFrontMatter } from './front-matter.ts';
import { checkContainerMarks } from './hidden-markup.ts';
import { isUnsupported, languageOf } from './languages.ts';
import {
  MAX_DIRECTIVE_DEPTH,
  MAX_LINES,
  MAX_MARKDOWN_BYTES,
  SPLIT,
  tooDeep,
  tooMany,
  unreadable,
} from './limits.ts';
import { kernelHint, tagsOf, textAt } from './metadata.ts';
import { Notes } from './notes.ts';
import { readInfo } from './options.ts';

type Parse = (lines: readonly string[], firstLine: number) => Piece[];

export function ingestMarkdown(text: string): AuditedPaper {
  const all = text.replace(/\n$/, '').split('\n', MAX_LINES + 1);
  if (all.length > MAX_LINES) throw tooMany('lines', MAX_LINES);
  const notes = new Notes();
  const { data, length } = readFrontMatter(all, 1, notes);
  const lines = all.fill('', 0, length);
  checkContainerMarks(lines);
  const parse = boundedParser();
  const pieces = parse(lines, 1);
  const candidates = candidatesOf(pieces, 1, 0, { kernel: kernelHint(data), notes, parse });
  const blocks = chooseBlocks(candidates, data, notes);
  const title = textAt(data, 'title') ?? firstHeading(pieces) ?? null;
  return { title, tags: tagsOf(data), blocks, notes: notes.sentences() };
}

export function firstHeading(pieces: readonly Piece[]): string | undefined {
  const heading = pieces.find(({ kind }) => kind === 'heading');
  return heading && headingText(heading.text);
}

function candidatesOf(
  pieces: readonly Piece[],
  firstLine: number,
  depth: number,
  paper: { readonly kernel: string; readonly notes: Notes; readonly parse: Parse },
): Candidate[] {
  return pieces.flatMap((piece): Candidate[] => {
    const line = firstLine + piece.start;
    if (piece.kind === 'indented' && /^ *(?:```|~~~) ?[{\w]/.test(piece.text)) {
      paper.notes.add('A fence that is indented by four spaces is text, and was left out', line);
    }
    if (piece.kind !== 'fence') return [];
    const info = readInfo(piece.info);
    const lines = piece.text.split('\n');
    const { kind, hint } = info;
    if (kind === 'chunk' && languageOf(hint) === undefined && !isUnsupported(hint)) {
      if (hint === 'include') paper.notes.add('Code in an included file is not run', line);
      if (LITERAL.has(hint) || !/```|~~~|:::/.test(piece.text)) return [];
      if (depth === MAX_DIRECTIVE_DEPTH) throw tooDeep('directives', MAX_DIRECTIVE_DEPTH, line);
      return candidatesOf(paper.parse(lines, line + 1), line + 1, depth + 1, paper);
    }
    // A code cell's argument only chooses its colours, so it may be "none" or "text".
    const stated = kind !== 'code-cell' || languageOf(hint) !== undefined || isUnsupported(hint);
    const resolved = stated ? info : { ...info, hint: paper.kernel };
    return [{ info: resolved, lines, line, codeLine: line + 1, unclosed: piece.unclosed }];
  });
}

/** A directive's content is parsed again at each level, so the total is bounded. */
function boundedParser(): Parse {
  let [characters, lineCount] = [0, 0];
  return (document, firstLine) =>
    withColonFences(document, (lines) => {
      characters += lines.reduce((sum, line) => sum + line.length, 0);
      lineCount += lines.length;
      if (characters > 2 * MAX_MARKDOWN_BYTES || lineCount > 4 * MAX_LINES) {
        throw unreadable('The paper has too much text in nested directives.', SPLIT, firstLine);
      }
      return piecesOf(lines, firstLine);
    });
}
