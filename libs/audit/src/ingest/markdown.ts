import type { AuditedPaper } from '@replab/contracts';
import { type Candidate, chooseBlocks } from './blocks.ts';
import { checkContainers, headingText, type Piece, piecesOf } from './commonmark.ts';
import { kernelHint, readFrontMatter, tagsOf, textAt } from './front-matter.ts';
import { isUnsupported, languageOf } from './languages.ts';
import { MAX_DIRECTIVE_DEPTH, MAX_LINES, tooDeep, tooMany } from './limits.ts';
import { Notes } from './notes.ts';
import { readInfo } from './options.ts';

/** Directives and chunks whose content is not Markdown, and is not run. */
const LITERAL = new Set(
  `code code-block sourcecode literalinclude raw raw-cell eval-rst math mermaid dot graphviz tikz
  verbatim comment embed cat css`.split(/\s+/),
);

export function ingestMarkdown(text: string): AuditedPaper {
  const all = text.replace(/\n$/, '').split('\n', MAX_LINES + 1);
  if (all.length > MAX_LINES) throw tooMany('lines', MAX_LINES);
  const notes = new Notes();
  const { data, length } = readFrontMatter(all, 1, notes);
  const lines = all.fill('', 0, length);
  checkContainers(lines);
  const pieces = piecesWithColonFences(lines);
  const candidates = candidatesOf(pieces, 1, 0, { kernel: kernelHint(data), notes });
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
  paper: { readonly kernel: string; readonly notes: Notes },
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
      return candidatesOf(piecesWithColonFences(lines), line + 1, depth + 1, paper);
    }
    // A code cell's argument only chooses its colours, so it may be "none" or "text".
    const stated = kind !== 'code-cell' || languageOf(hint) !== undefined || isUnsupported(hint);
    const resolved = stated ? info : { ...info, hint: paper.kernel };
    return [{ info: resolved, lines, line, codeLine: line + 1, unclosed: piece.unclosed }];
  });
}

/**
 * CommonMark reads MyST's colon fences as prose, which suits those that hold Markdown. Those that
 * hold code are given tildes in place of their colons, unless they are quoted in another fence.
 */
function piecesWithColonFences(lines: readonly string[]): Piece[] {
  const pieces = piecesOf(lines);
  const quoted = lines.map(() => false);
  for (const { start, end } of pieces) quoted.fill(true, start, end + 1);
  const rewritten = [...lines];
  let changed = false;
  for (let at = 0; at < lines.length; at++) {
    const opening = /^[\s>]*(?:(?:[-+*]|\d+[.)]) +)?(:{3,}) ?\{([\w-]+)\}/.exec(lines[at] ?? '');
    const [, colons = '', name = ''] = opening ?? [];
    if (quoted[at] || !(name === 'code-cell' || LITERAL.has(name))) continue;
    let end = at + 1;
    let tildes = '~~~';
    for (; end < lines.length; end++) {
      const run = /^[\s>]*(:+|~+)\s*$/.exec(lines[end] ?? '')?.[1] ?? '';
      if (run.startsWith(colons)) break;
      if (run.startsWith(tildes)) tildes = `${run}~`;
    }
    for (const index of end < lines.length ? [at, end] : [at]) {
      rewritten[index] = lines[index]?.replace(/:+/, tildes) ?? '';
    }
    changed = true;
    at = end;
  }
  return changed ? piecesOf(rewritten) : pieces;
}
