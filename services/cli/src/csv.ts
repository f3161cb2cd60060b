import { oneLine } from '@replab/contracts';
import { stringify } from 'csv-stringify/sync';

type Cell = string | number | boolean | null | undefined;

/** A row, by the names of its columns. */
export type Row = Readonly<Record<string, Cell>>;

/** A spreadsheet must not take anyone's text for a formula, but a negative number stays a number. */
export function toCsv(rows: Row[], { header = true } = {}): string {
  return stringify(rows, {
    header,
    cast: {
      boolean: String,
      string: (text) => oneLine(text, 2000).replace(/^[=+\-@＝＋－＠]/, "'$&"),
    },
  });
}
