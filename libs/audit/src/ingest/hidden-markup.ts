import { MAX_CONTAINER_DEPTH, MAX_CONTAINER_MARKS, tooMany } from './limits.ts';

// Decoded text has no lone surrogates, so these can be put in for the parse and taken out after it.
const INERT = '\uDC00';
const BACKTICK = '\uDC01';

/** A line may be up to this far indented for each list that it is in. */
const COLUMNS_PER_LEVEL = 4;

/**
 * Strict CommonMark sees no fence straight after a tag such as `<details>`, nor one with a backtick
 * in a chunk's caption. Their authors do, and so do knitr and Quarto. Lists and quotes past the limit
 * of depth are hidden too, since only a parse can tell whether they are really lines of code.
 */
export function hideFromParser(line: string): string {
  const { excess } = containerMarks(line);
  if (excess !== undefined) return line.slice(0, excess) + INERT + line.slice(excess);
  const fence = /^[\s>]*`{3,} ?\{\w+[ ,]/.exec(line)?.[0];
  if (fence !== undefined && line.trimEnd().endsWith('}')) {
    return fence + line.slice(fence.length).replaceAll('`', BACKTICK);
  }
  return line.replace(/^([\s>]*)<(?!!--|(?:pre|script|style|textarea)(?:[\s>]|$))/i, `$1${INERT}<`);
}

export function reveal(text: string): string {
  return text.replace(/[\uDC00\uDC01]/gu, (hidden) => (hidden === INERT ? '' : '`'));
}

export function isTooDeep(line: string): boolean {
  const isRule = /^(?:[ \t-]+|[ \t*]+|>+)$/.test(line);
  return !isRule && containerMarks(line).excess !== undefined;
}

export function checkContainerMarks(lines: readonly string[]): void {
  // Deep indentation continues as many lists, at the same cost to the parser.
  const marksOf = (line: string) => {
    const levels = Math.floor((line.length - line.trimStart().length) / COLUMNS_PER_LEVEL);
    return containerMarks(line).count + Math.max(0, levels - MAX_CONTAINER_DEPTH);
  };
  let marks = 0;
  const at = lines.findIndex((line) => (marks += marksOf(line)) > MAX_CONTAINER_MARKS);
  if (at >= 0) throw tooMany('marks of lists and quotes', MAX_CONTAINER_MARKS, at + 1);
}

/** How many marks of lists and quotes a line starts with, and where the first past the limit is. */
function containerMarks(line: string): { count: number; excess?: number } {
  const mark = /[ \t]*(>|(?:[-+*]|\d{1,9}[.)])(?=[ \t]|$))/y;
  for (let count = 0; ; count++) {
    const found = mark.exec(line)?.[1];
    if (found === undefined) return { count };
    const column = mark.lastIndex - found.length;
    if (count === MAX_CONTAINER_DEPTH || column > MAX_CONTAINER_DEPTH * COLUMNS_PER_LEVEL) {
      return { count, excess: column };
    }
  }
}
