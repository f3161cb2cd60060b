import { extname } from 'node:path';
import { oneLine, plural, Refusal, type Tree } from '@replab/contracts';
import { MAX_OUTPUT_BYTES, predictionInterval } from '@replab/evidence';
import { readUntrusted } from '@replab/workspace';
import { holds } from '../../input/own-files.ts';
import { canBeGraded, findAnswer, type Answer } from './answers.ts';
import { findGiveaway, MAX_SEARCHED_BYTES } from './giveaways.ts';
import type { Question } from './questions.ts';

/** Where Code Ocean keeps what a run printed. */
export const PRINTED_FILE = 'results/output';
const WARNINGS_SHOWN = 10;
const LANGUAGES: Partial<Record<string, string>> = {
  ...{ '.py': 'Python', '.ipynb': 'Python', '.r': 'R', '.rmd': 'R', '.jl': 'Julia' },
  ...{ '.m': 'MATLAB', '.do': 'Stata', '.js': 'JavaScript', '.mjs': 'JavaScript' },
  ...{ '.c': 'C', '.cpp': 'C++', '.f90': 'Fortran' },
};

/** A question, with each run's answer. */
export interface Answered extends Question {
  readonly answers: readonly Answer[];
}

/** That of most of the files. */
export function languageOf(files: Tree): string {
  const all = [...files.keys()].flatMap((path) => LANGUAGES[extname(path).toLowerCase()] ?? []);
  const count = (language: string) => all.filter((other) => other === language).length;
  return [...new Set(all)].sort((a, b) => count(b) - count(a))[0] ?? 'Unknown';
}

export function refuseIfInside(capsule: string, path: string | undefined, why: string): void {
  if (path === undefined || !holds(capsule, path)) return;
  throw new Refusal(
    'bad-input',
    `${oneLine(path)} ${why}, and lies in the capsule, which the agent is given.`,
    'Keep it outside the capsule.',
  );
}

export function refuseIfUnsteady({ ask, answers }: Answered): void {
  if (canBeGraded(answers)) return;
  const shown = answers.map((answer) => oneLine(JSON.stringify(answer), 80)).join(', ');
  throw new Refusal(
    'work-failed',
    `The runs answer "${oneLine(ask, 200)}" with ${shown}. Only a number may differ between runs.`,
    'Ask for a number, or fix the seed in the code. Nothing was added.',
  );
}

/** Where the agent could read an answer without running anything. */
export async function giveawayWarnings(
  capsule: string,
  files: Tree,
  prompt: string,
  answered: readonly Answered[],
): Promise<string[]> {
  const values = answered.flatMap(({ answers }) =>
    answers.filter((one) => typeof one === 'number'),
  );
  const warnings = [];
  for (const [path, { size }] of files) {
    if (size > MAX_SEARCHED_BYTES) continue;
    const bytes = await readUntrusted(capsule, path, MAX_SEARCHED_BYTES);
    const found = bytes && findGiveaway(bytes, values);
    if (!found) continue;
    warnings.push(
      `${oneLine(path)}, line ${found.line}, has ${found.numeral}, which is an answer or close to one. An agent can read it there.`,
    );
  }
  const told = findGiveaway(
    Buffer.from([prompt, ...answered.map(({ ask }) => ask)].join('\n')),
    values,
  );
  if (told)
    warnings.unshift(
      `The prompt or a question has ${told.numeral}, which is an answer or close to one.`,
    );
  const more = warnings.length - WARNINGS_SHOWN;
  return [
    ...warnings.slice(0, WARNINGS_SHOWN),
    ...(more > 0 ? [`The same goes for ${plural(more, 'other file')}.`] : []),
  ];
}

/** Where the results that came with a capsule would fail an agent that reads them rightly. */
export async function easyLevelWarnings(capsule: string, answered: readonly Answered[]) {
  const warnings = [];
  for (const question of answered.filter(({ command }) => !command)) {
    const { ask, file, answers } = question;
    const path = file ? `results/${file}` : PRINTED_FILE;
    const bytes = await readUntrusted(capsule, path, MAX_OUTPUT_BYTES).catch(() => undefined);
    const found = bytes && findAnswer(question, bytes);
    const kept = found && 'answer' in found ? found.answer : undefined;
    if (kept !== undefined && isAccepted(kept, answers)) continue;
    const what = kept === undefined ? 'no answer' : oneLine(JSON.stringify(kept), 80);
    warnings.push(
      `The capsule's ${oneLine(path)} gives ${what} for "${oneLine(ask, 200)}", so the easy level cannot be passed. Empty results/ in the capsule's folder, and add it again with --replace.`,
    );
  }
  return warnings;
}

/** Where a capsule does not give what its replication did, as when its code needs what was left out. */
export function driftWarnings(answered: readonly Answered[]): string[] {
  return answered.flatMap(({ ask, measured, answers }) =>
    measured === undefined || isAccepted(measured, answers)
      ? []
      : `The replication measured ${measured} for "${oneLine(ask, 200)}", and the capsule does not give that.`,
  );
}

function isAccepted(answer: Answer, answers: readonly Answer[]): boolean {
  if (!canBeGraded([answer, ...answers])) return false;
  if (typeof answer !== 'number') return true;
  const { low, high } = predictionInterval(answers.map(Number), 0);
  return low <= answer && answer <= high;
}
