const SPELLED_OUT = new Map([
  ['\\', String.raw`\textbackslash{}`],
  ['~', String.raw`\textasciitilde{}`],
  ['^', String.raw`\textasciicircum{}`],
]);

/**
 * Anyone's text as one paragraph of LaTeX in which nothing is markup.
 * @param {string} text
 */
export function escape(text) {
  return text
    .replace(/[\\~^&%$#_{}]/g, (character) => SPELLED_OUT.get(character) ?? `\\${character}`)
    .replace(/\s+/g, ' ');
}

/**
 * The rows of a table. The empty group keeps a row's opening `[` or `*` from the `\\` before it.
 * @param {string[][]} rows
 */
export function tableRows(rows) {
  return rows.map((cells) => `{}${cells.join(' & ')} \\\\`).join('\n');
}
