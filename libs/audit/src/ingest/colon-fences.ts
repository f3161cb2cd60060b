import { coverage, type Piece } from './commonmark.ts';

/** Directives and chunks whose content is not Markdown, and is not run. */
export const LITERAL = new Set(
  `code code-block sourcecode literalinclude raw raw-cell eval-rst math mermaid dot graphviz tikz
  verbatim comment embed cat css`.split(/\s+/),
);

const OPENING = /^([\s>]*(?:(?:[-+*]|\d+[.)]) +)?)(:{3,}) ?\{([\w-]+)\}/;

/**
 * CommonMark reads MyST's colon fences as prose, which suits those that hold Markdown. Those that
 * hold code are given tildes in place of their colons, unless they are quoted in another fence.
 */
export function withColonFences(
  original: readonly string[],
  parse: (lines: readonly string[]) => Piece[],
): Piece[] {
  const lines = [...original];
  let pieces: Piece[] | undefined = parse(lines);
  let quoted = coverage(pieces, lines.length);
  for (let at = 0; at < lines.length; at++) {
    const [, prefix = '', colons = '', name = ''] = OPENING.exec(lines[at] ?? '') ?? [];
    if (quoted[at] || !(name === 'code-cell' || LITERAL.has(name))) continue;
    let end = at + 1;
    let tildes = '~~~';
    for (; end < lines.length; end++) {
      const [, margin = '', run = ''] = /^([\s>]*)(:+|~+)\s*$/.exec(lines[end] ?? '') ?? [];
      const level = quotes(margin) === quotes(prefix) && margin.length < prefix.length + 4;
      if (level && run.startsWith(colons)) break;
      if (run.startsWith(tildes)) tildes = `${run}~`;
    }
    for (const index of end < lines.length ? [at, end] : [at]) {
      lines[index] = lines[index]?.replace(/:+/, tildes) ?? '';
    }
    // Something in its code was taken for the start of a fence, so what follows was misread.
    pieces = quoted[end] ? parse(lines) : undefined;
    if (pieces !== undefined) quoted = coverage(pieces, lines.length);
    at = end;
  }
  return pieces ?? parse(lines);
}

function quotes(margin: string): number {
  return margin.split('>').length - 1;
}
