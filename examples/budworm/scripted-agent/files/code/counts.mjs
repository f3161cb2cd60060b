import { readFileSync } from 'node:fs';

/** @typedef {{ time: number, counts: number[], total: number }} Sample */

export const STAGES = 7;

/** @param {number[]} values */
export const sum = (values) => values.reduce((total, value) => total + value, 0);

/** @returns {Sample[]} */
export function readSamples() {
  const [, ...lines] = readFileSync('data/counts.csv', 'utf8').trim().split(/\r?\n/);
  if (lines.length < 2) throw new Error('data/counts.csv needs a heading and two or more samples.');
  return lines.map((line, index) => {
    const [time = NaN, ...counts] = line.split(',').map((cell) => Number.parseFloat(cell));
    if (!(time > 0) || counts.length !== STAGES || !counts.every((count) => count >= 0)) {
      throw new Error(`data/counts.csv, line ${index + 2}: give a time and ${STAGES} counts.`);
    }
    return { time, counts, total: sum(counts) };
  });
}
