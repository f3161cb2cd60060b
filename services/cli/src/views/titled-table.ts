import { oneLine } from '@replab/contracts';
import { widthOf, type Output } from '../terminal.ts';

const SHORTEST_TITLE = 12;

/** A table of replications. Their papers' titles get what room is left, if that is worth having. */
export function titledTable(
  out: Output,
  labels: readonly string[],
  papers: readonly { readonly cells: readonly string[]; readonly title: string }[],
): string[] {
  const rows = [
    labels.map((label) => out.style('dim', label)),
    ...papers.map(({ cells }) => cells),
  ];
  const untitled = out.table(rows);
  const room = out.width - widthOf(untitled.at(-1) ?? '') - 2;
  if (room < SHORTEST_TITLE) return untitled;
  const titles = [out.style('dim', 'PAPER'), ...papers.map(({ title }) => oneLine(title, room))];
  return out.table(rows.map((row, index) => [...row, titles[index] ?? '']));
}
