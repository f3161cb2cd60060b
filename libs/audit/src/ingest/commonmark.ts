import { fromMarkdown } from 'mdast-util-from-markdown';
import { textAt } from './front-matter.ts';
import { MAX_CONTAINER_DEPTH, MAX_CONTAINER_MARKS, tooDeep, tooMany } from './limits.ts';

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

// Decoded text has no lone surrogates, so these can stand in for characters during the parse.
const HIDDEN_ANGLE = '\uDC00';
const HIDDEN_BACKTICK = '\uDC01';

export function piecesOf(lines: readonly string[]): Piece[] {
  const source = lines.map(hideFromParser).join('\n');
  const pieces: Piece[] = [];
  const visit = (node: Node): void => {
    const { start, end } = node.position ?? {};
    if (start === undefined || end === undefined) return;
    const raw = () => source.slice(start.offset, end.offset);
    const piece = { start: start.line - 1, end: end.line - 1, info: '', unclosed: false };
    if (node.type === 'code') {
      const opening = /^(?:`{3,}|~{3,})/.exec(raw())?.[0];
      const last = (raw().split('\n').slice(1).at(-1) ?? '').replace(/^[\s>]+/, '');
      pieces.push({
        ...piece,
        kind: opening === undefined ? 'indented' : 'fence',
        info: reveal(`${node.lang ?? ''} ${node.meta ?? ''}`),
        text: reveal(node.value),
        unclosed: opening !== undefined && !last.startsWith(opening),
      });
    } else if (node.type === 'html') pieces.push({ ...piece, kind: 'html', text: '' });
    else if (node.type === 'heading' || node.type === 'paragraph') {
      const heading = node.type === 'heading' ? raw() : /^.+\n(?:=+|--+) *$/my.exec(raw())?.[0];
      if (heading !== undefined) pieces.push({ ...piece, kind: 'heading', text: reveal(heading) });
    } else if ('children' in node) node.children.forEach(visit);
  };
  visit(fromMarkdown(source, { extensions: [BLOCKS_ONLY] }));
  return pieces;
}

/**
 * Strict CommonMark sees no fence straight after a tag such as `<details>`, nor one with a backtick
 * in a chunk's caption. Their authors do, and so do knitr and Quarto.
 */
function hideFromParser(line: string): string {
  const [, fence, options] = /^([\s>]*`{3,} ?\{\w+[ ,])(.*\})\s*$/.exec(line.slice(0, 2000)) ?? [];
  if (fence !== undefined && options !== undefined && line.length <= 2000) {
    return fence + line.slice(fence.length).replaceAll('`', HIDDEN_BACKTICK);
  }
  return line.replace(/^([\s>]*)<(?!!--|\/?(?:pre|script|style|textarea)\b)/i, `$1${HIDDEN_ANGLE}`);
}

function reveal(text: string): string {
  return text.replace(/[\uDC00\uDC01]/gu, (hidden) => (hidden === HIDDEN_ANGLE ? '<' : '`'));
}

/** Refuses lists and quotes that the parser would take too long over. */
export function checkContainers(lines: readonly string[]): void {
  let marks = 0;
  lines.forEach((line, at) => {
    const mark = /[ \t]*(?:>|(?:[-+*]|\d{1,9}[.)])(?=[ \t]|$))/y;
    let depth = 0;
    while (mark.test(line)) depth++;
    // A rule such as "- - - -", or a row of arrows that a program printed.
    if (depth > 2 && /^(?:[ \t-]+|[ \t*]+)$/.test(line)) return;
    if (depth > MAX_CONTAINER_DEPTH && line.length > 200) {
      throw tooDeep('lists and quotes', MAX_CONTAINER_DEPTH, at + 1);
    }
    marks += depth;
    if (marks > MAX_CONTAINER_MARKS) {
      throw tooMany('list items and quoted lines', MAX_CONTAINER_MARKS, at + 1);
    }
  });
}

/** A heading's words, without markup or an attribute list such as {#sec-intro}. */
export function headingText(markdown: string): string | undefined {
  const words = (node: Node): string => {
    if (node.type === 'text' || node.type === 'inlineCode') return node.value;
    return 'children' in node ? node.children.map(words).join('') : '';
  };
  return textAt(words(fromMarkdown(markdown.slice(0, 1000))).replace(/\{[#.-][^{}]*\}\s*$/, ''));
}
