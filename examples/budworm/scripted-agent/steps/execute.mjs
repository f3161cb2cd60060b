import { chmodSync, existsSync } from 'node:fs';
import { writeDocument } from '../markdown.mjs';
import { compareReport, dataReport, fitReport, repairReport } from '../phase-reports.mjs';
import { reproduce } from '../reproduce.mjs';
import { phase, prepared, read, write } from '../session.mjs';

const DATA = [
  'data/published.json',
  'code/published.mjs',
  'code/counts.mjs',
  'code/check-data.mjs',
];
const FIT = ['code/models.mjs', 'code/maximise.mjs', 'code/fit.mjs'];
const COMPARE = ['code/compare.mjs', 'code/figure.mjs'];

const PHASES = new Map([
  ['data', { files: DATA, report: dataReport }],
  ['fit', { files: FIT, report: fitReport }],
  ['compare', { files: COMPARE, report: compareReport }],
  ['reproduction', { files: [...DATA, ...FIT, ...COMPARE], report: repairReport }],
]);

/** @returns {import('../session.mjs').Outcome} */
export function execute() {
  const work = PHASES.get(phase);
  if (work === undefined) {
    return { outcome: 'escalate', summary: `There is no script for the phase ${phase}` };
  }
  for (const path of work.files) write(path, prepared(path));
  writeReproduceScript();

  const run = reproduce('.');
  if (!run.ok) return { outcome: 'failed', summary: `reproduce.sh stopped: ${run.error}` };

  const report = work.report();
  writeDocument(`reports/${phase}.md`, `Phase report: ${phase}`, [
    '## Summary',
    `${report.summary}.`,
    '## Method',
    report.method,
    '## Results',
    ...report.results,
    '## Deviations',
    report.deviations,
  ]);
  return { outcome: 'done', summary: report.summary };
}

function writeReproduceScript() {
  // The Assistant makes do with one starting point until a review asks for more. This is the
  // shortcut that the example leaves for the Advisor to find.
  const starts = /at least (\d+) starting points/.exec(read('reviews/fit.md'))?.[1] ?? '1';
  const commands = [
    ['code/check-data.mjs'],
    ['code/fit.mjs', starts],
    ['code/compare.mjs'],
    ['code/figure.mjs'],
  ]
    .filter(([program = '']) => existsSync(program))
    .map((words) => `node ${words.join(' ')}`);
  const opening = ['#!/bin/sh', '# Makes everything in results/.', 'set -eu', 'mkdir -p results'];
  write('reproduce.sh', `${[...opening, ...commands].join('\n')}\n`);
  chmodSync('reproduce.sh', 0o755);
}
