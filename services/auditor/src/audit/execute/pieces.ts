import type { Block } from '@replab/contracts';

/** A block, and where the kernels take it to be. */
export interface Piece {
  readonly block: Block;
  readonly index: number;
  /** Its `codeLine`, unless blocks share lines, as in a notebook that is saved on a single one. */
  readonly first: number;
  readonly lines: readonly string[];
}

export interface Spot {
  readonly line: number;
  readonly excerpt: string;
}

const MAX_EXCERPT_CHARACTERS = 300;

export function intoPieces(blocks: readonly Block[]): Piece[] {
  let free = 1;
  return blocks.map((block, index) => {
    const lines = block.code.replace(/\n$/, '').split('\n');
    const first = Math.max(block.codeLine, free);
    free = first + lines.length;
    return { block, index, first, lines };
  });
}

/** The paper's line for one that a kernel names while it runs `running`. */
export function locate(pieces: readonly Piece[], running: Piece, line: number): Spot | undefined {
  // Code that stops short is faulted on the line after its last.
  const named = line === running.first + running.lines.length ? line - 1 : line;
  const piece = pieces.findLast(({ first, index }) => first <= named && index <= running.index);
  const text = piece?.lines[named - piece.first];
  if (piece === undefined || text === undefined) return undefined;
  return {
    line: piece.block.codeLine + named - piece.first,
    excerpt: text.trim().slice(0, MAX_EXCERPT_CHARACTERS),
  };
}
