// Looks for each row of counts, and each row of published estimates, in the paper's text.
import { readFileSync, writeFileSync } from 'node:fs';
import { readSamples, sum } from './counts.mjs';
import { published } from './published.mjs';

/** @typedef {typeof check} DataCheck */

const text = readFileSync('paper/paper.txt', 'utf8').replace(/[−‐]/g, '-');
const numbersInPaper = ` ${(text.match(/-?\d+(\.\d+)?/g) ?? []).join(' ')} `;
const inPaper = (/** @type {(string | number)[]} */ row) =>
  numbersInPaper.includes(` ${row.join(' ')} `);

const samples = readSamples();
const cells = samples.flatMap(({ counts }) => counts);
const check = {
  samples: samples.length,
  samplesInPaper: samples.filter(({ time, counts }) => inPaper([time, ...counts])).length,
  estimateRows: Object.keys(published).length,
  estimateRowsInPaper: Object.values(published).filter(inPaper).length,
  insects: sum(cells),
  cells: cells.length,
  emptyCells: cells.filter((count) => count === 0).length,
};
console.log(`${check.samplesInPaper} of ${check.samples} samples are as the paper prints them`);
writeFileSync('results/data-check.json', `${JSON.stringify(check, null, 2)}\n`);
