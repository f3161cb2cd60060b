import { quantile, wilson, type Rate } from '@replab/evidence';
import { CAUSES } from './cause.ts';
import type { GradedTask } from './grade.ts';
import { groupBy, sum } from './lists.ts';
import type { GradedQuestion } from './question.ts';

export type Figures = ReturnType<typeof figuresOf>;
export type Scores = ReturnType<typeof scoresOf>;

/** Each attempt counts: with repeats, the totals are multiples of the task file's. */
export function figuresOf(attempts: readonly GradedTask[]) {
  const tasks = groupBy(attempts, ({ id }) => id);
  const scores = scoresOf(attempts);
  const repeat = attempts.length / Math.max(tasks.length, 1);
  const by = (name: (attempt: GradedTask) => string | null) =>
    groupBy(attempts, (attempt) => name(attempt)?.toLowerCase() ?? null)
      .map((group) => ({ name: name(group[0]) ?? '', ...scoresOf(group) }))
      .sort((a, b) => (a.name < b.name ? -1 : 1));
  return {
    tasks_total: scores.tasks.of,
    tasks_passed: scores.tasks.count,
    questions_total: scores.questions.of,
    questions_correct: scores.questions.count,
    distinct_tasks: tasks.length,
    repeat,
    attempts_not_made: attempts.filter(({ state }) => state !== 'graded').length,
    scores,
    by_language: by(({ language }) => language),
    by_field: by(({ field }) => field),
    by_level: by(({ level }) => level),
    pass_k: Array.from({ length: repeat }, (_, index) => passK(tasks, index + 1)),
    causes: CAUSES.map((cause) => ({
      cause,
      count: attempts.filter((attempt) => attempt.cause === cause).length,
    })).filter(({ count }) => count > 0),
    seconds: timeOf(attempts),
  };
}

export function scoresOf(attempts: readonly GradedTask[]) {
  const tasks = groupBy(attempts, ({ id }) => id);
  const rate = (trials: (attempt: GradedTask) => boolean[]) =>
    clusteredRate(tasks.map((repeats) => repeats.flatMap(trials)));
  const asked = (kind?: GradedQuestion['kind']) =>
    rate(({ questions }) =>
      questions.filter((one) => one.kind === (kind ?? one.kind)).map((one) => one.correct),
    );
  return {
    tasks: rate(({ passed }) => [passed]),
    questions: asked(),
    written: asked('written'),
    vision: asked('vision'),
  };
}

/**
 * A task's questions and repeats tend to stand or fall together. The interval supposes that they
 * always do, which errs on the wide side: it is Wilson's at Kish's effective size, (Σm)² / Σm².
 */
function clusteredRate(clusters: readonly (readonly boolean[])[]): Rate {
  const trials = clusters.flat();
  const [count, of] = [trials.filter(Boolean).length, trials.length];
  if (of === 0) return wilson(0, 0);
  const size = of ** 2 / sum(clusters.map(({ length }) => length ** 2));
  return { ...wilson((count / of) * size, size), count, of, rate: count / of };
}

/** The chance that any of k attempts passes, and that all do, each estimated without bias. */
function passK(tasks: readonly (readonly GradedTask[])[], k: number) {
  const meanOf = (chance: (passes: number, attempts: number) => number) => {
    const chances = tasks.map((repeats) =>
      chance(repeats.filter(({ passed }) => passed).length, repeats.length),
    );
    const { rate, low, high } = wilson(sum(chances), tasks.length);
    return { rate, low, high };
  };
  return {
    k,
    any: meanOf((passes, attempts) => 1 - allAmong(attempts - passes, attempts, k)),
    all: meanOf((passes, attempts) => allAmong(passes, attempts, k)),
  };
}

/** The chance that k draws from `total`, none put back, all fall among `some`. */
function allAmong(some: number, total: number, k: number): number {
  let chance = 1;
  for (let drawn = 0; drawn < k; drawn++) chance *= Math.max(some - drawn, 0) / (total - drawn);
  return chance;
}

function timeOf(attempts: readonly GradedTask[]) {
  const times = attempts.flatMap(({ seconds }) => seconds ?? []).sort((a, b) => a - b);
  const median = quantile(times, 0.5);
  return median === null ? null : { total: sum(times), median, longest: times.at(-1) ?? median };
}
