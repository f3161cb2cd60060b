import { fromMarkdown } from 'mdast-util-from-markdown';
import { hideFromParser, isTooDeep, reveal } from './hidden-markup.ts';
import { MAX_CONTAINER_DEPTH, MAX_CONTAINER_LINES, tooDeep, tooMany } from './limits.ts';
import { textAt } from './metadata.ts';

type Root = ReturnType<typeof fromMarkdown>;
type Node = Root | Root['children'][number];

/** A stretch of Markdown that is not prose, or is a heading. Its lines are counted from 0. */
export interface Piece {
  readonly kind: 'fence' | 'indented' | 'html' | 'heading';
  readonly start: number;
  readonly end: number;
  readonly info: string;
  readonly text: string;
  readonly unclosed: boolean;
}

/** Inline markup has no bearing on fences, and is where the parser is slowest. */
const BLOCKS_ONLY = {
  disable: {
    null: `attention autolink characterEscape characterReference codeText definition hardBreakEscape
      htmlText labelEnd labelStartImage labelStartLink setextUnderline`.split(/\s+/),
  },
};

const WINDOW_LINES = 100;

/**
 * The parser's time grows with the square of a document's length, so it is given a window at a
 * time. Each starts where a block does that the last one may have cut short. `lines` start at line
 * `firstLine` of the paper.
 */
export function piecesOf(lines: readonly string[], firstLine: number): Piece[] {
  const hidden = lines.map(hideFromParser);
  const pieces: Piece[] = [];
  let from = 0;
  let size = WINDOW_LINES;
  let whole = false;
  while (from < lines.length) {
    const source = hidden.slice(from, from + size).join('\n');
    const blocks = fromMarkdown(source, { extensions: [BLOCKS_ONLY] }).children.flatMap(
      (node): Node[] => (node.type === 'list' ? node.children : [node]),
    );
    const last = blocks.at(-1);
    let done = size;
    if (last?.position !== undefined && !whole && from + size < lines.length) {
      const { start, end } = last.position;
      const contains = last.type === 'listItem' || last.type === 'blockquote';
      const closer = closerOf(last, source);
      if (start.line > 1) {
        done = start.line - 1;
        blocks.pop();
      } else if (contains) {
        if (size > MAX_CONTAINER_LINES) {
          throw tooMany('lines in one list item or quote', MAX_CONTAINER_LINES, firstLine + from);
        }
        size = Math.min(size * 4, MAX_CONTAINER_LINES + 1);
        continue;
      } else if (closer !== undefined && end.line >= size - 1) {
        const closing = hidden.findIndex((line, at) => at > from && closer.test(line));
        size = (closing < 0 ? lines.length : closing + 1) - from;
        whole = true;
        continue;
      }
    }
    for (const block of blocks) collect(block, source, from, pieces);
    [from, size, whole] = [from + done, WINDOW_LINES, false];
  }
  checkDepth(lines, pieces, firstLine);
  return pieces;
}

/** The line that ends a fence or an HTML block that lies in no list or quote. */
function closerOf(node: Node, source: string): RegExp | undefined {
  if (node.type === 'html') {
    return /^\s*<!--/.test(node.value) ? /-->/ : /<\/(?:pre|script|style|textarea)>/i;
  }
  const fence = node.type === 'code' ? /^ {0,3}(`{3,}|~{3,})/.exec(source)?.[1] : undefined;
  if (fence === undefined) return undefined;
  return new RegExp(`^ {0,3}${fence.charAt(0)}{${fence.length},}[ \\t]*$`);
}

function collect(node: Node, source: string, from: number, pieces: Piece[]): void {
  if (node.position === undefined) return;
  const { start, end } = node.position;
  const raw = source.slice(start.offset, end.offset);
  const piece = {
    start: from + start.line - 1,
    end: from + end.line - 1,
    info: '',
    unclosed: false,
  };
  if (node.type === 'code') {
    const opening = /^(?:`{3,}|~{3,})/.exec(raw)?.[0];
    const last = (raw.split('\n').slice(1).at(-1) ?? '').replace(/^[\s>]+/, '');
    pieces.push({
      ...piece,
      kind: opening === undefined ? 'indented' : 'fence',
      info: reveal(`${node.lang ?? ''} ${node.meta ?? ''}`),
      text: reveal(node.value),
      unclosed: opening !== undefined && !last.startsWith(opening),
    });
  } else if (node.type === 'html') pieces.push({ ...piece, kind: 'html', text: '' });
  else if (node.type === 'heading' || node.type === 'paragraph') {
    const heading = node.type === 'heading' ? raw : /^.+\n(?:=+|--+) *$/my.exec(raw)?.[0];
    if (heading !== undefined) pieces.push({ ...piece, kind: 'heading', text: reveal(heading) });
  } else if ('children' in node) {
    for (const child of node.children) collect(child, source, from, pieces);
  }
}

/** For each of that many lines, whether it lies in one of the pieces. */
export function coverage(pieces: readonly Piece[], length: number): boolean[] {
  const covered = Array.from({ length }, () => false);
  for (const { start, end } of pieces) covered.fill(true, start, end + 1);
  return covered;
}

function checkDepth(lines: readonly string[], pieces: readonly Piece[], firstLine: number): void {
  const covered = coverage(pieces, lines.length);
  const at = lines.findIndex((line, index) => !covered[index] && isTooDeep(line));
  if (at >= 0) throw tooDeep('lists and quotes', MAX_CONTAINER_DEPTH, firstLine + at);
}

/** A heading's words, without markup or an attribute list such as {#sec-intro}. */
export function headingText(markdown: string): string | undefined {
  const words = (node: Node): string => {
    if (node.type === 'text' || node.type === 'inlineCode') return node.value;
    return 'children' in node ? node.children.map(words).join('') : '';
  };
  return textAt(words(fromMarkdown(markdown.slice(0, 1000))).replace(/\{[#.-][^{}]*\}\s*$/, ''));
}
