import type { Output } from '../terminal.ts';

/** One paragraph under a title, or none if it has no lines. */
export function section(out: Output, title: string, lines: readonly string[]): string[] {
  return lines.length > 0 ? [[out.style('bold', title), ...lines].join('\n')] : [];
}

export function headedTable(
  out: Output,
  heads: readonly string[],
  rows: readonly string[][],
): string[] {
  if (rows.length === 0) return [];
  return out.table([heads.map((head) => out.style('dim', head)), ...rows], '  ');
}
