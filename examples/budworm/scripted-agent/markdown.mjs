import { write } from './session.mjs';

const NOTICE =
  "> Written by the script of replab's example, not by a model or a person. Its wording is fixed; " +
  'the computations and checks that it reports were really run.';

/**
 * @param {string} path
 * @param {string} title
 * @param {string[]} blocks Paragraphs, headings and tables. Empty ones are left out.
 */
export function writeDocument(path, title, blocks) {
  const parts = [`# ${title}`, NOTICE, ...blocks].map((block) => block.trimEnd());
  write(path, `${parts.filter((part) => part !== '').join('\n\n')}\n`);
}

/**
 * A table in which columns of numbers are aligned to the right.
 * @param {string[]} heads
 * @param {(string | number)[][]} rows
 */
export function table(heads, rows) {
  const rule = heads.map((_, column) =>
    rows.every((row) => /^[−-]?[\d.]/.test(String(row[column]))) ? '--:' : '---',
  );
  const line = (/** @type {(string | number)[]} */ cells) =>
    `| ${cells.map((cell) => String(cell).replaceAll('|', '\\|')).join(' | ')} |`;
  return [heads, rule, ...rows].map(line).join('\n');
}

/**
 * The cells of the table row that starts with `label`, after the label.
 * @param {string} document
 * @param {string} label
 */
export function rowOf(document, label) {
  const row = document.split('\n').find((line) => line.startsWith(`| ${label} |`));
  return (
    row
      ?.split('|')
      .slice(2, -1)
      .map((cell) => cell.trim()) ?? []
  );
}

/**
 * Anyone's text as an indented code block, in which nothing is markup.
 * @param {string} text
 */
export function literal(text) {
  return text.trim().replace(/^/gm, '    ');
}
