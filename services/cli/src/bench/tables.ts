import type { Answer, Scores } from '@replab/bench';
import type { Results } from '@replab/host/bench';
import type { Row } from '../csv.ts';
import type { Comparison } from './comparison.ts';

function cell(answer: Answer): Row[string] {
  return typeof answer === 'object' && answer !== null ? JSON.stringify(answer) : answer;
}

/** A row for each question of each attempt. */
export function questionRows({ run, rule, tasks }: Results): Row[] {
  return tasks.flatMap((task) => {
    const { id, attempt, field, language, level, state, cause, evidence, report_problem } = task;
    return task.questions.map(({ question, kind, correct, answer, accepted, note }, index) => ({
      ...{ run: run?.name ?? null, rule, task: id, attempt, field, language, level, state },
      ...{ task_passed: task.passed, question, kind, correct, answer: cell(answer) },
      ...('low' in accepted
        ? { ...accepted, equals: null }
        : { low: null, high: null, equals: cell(accepted.equals) }),
      ...{ note, report_problem, missing_files: task.missing_files.join('; '), cause, evidence },
      // Only on an attempt's first row, so that a column's sum is right.
      seconds: index === 0 ? task.seconds : null,
      tokens: index === 0 ? task.tokens : null,
      cost_usd: index === 0 ? task.cost_usd : null,
    }));
  });
}

/** A row for each rate. */
export function summaryRows(results: Results): Row[] {
  const rows = (by: string, group: string, scores: Scores) =>
    (['tasks', 'questions', 'written', 'vision'] as const).map((measure) => {
      const { count, of, rate, low, high } = scores[measure];
      return { by, group, measure, count, of, rate, low, high };
    });
  const overall = { by: 'all', group: '' };
  return [
    ...rows('all', '', results.scores),
    ...(['language', 'field', 'level'] as const).flatMap((by) =>
      results[`by_${by}`].flatMap((group) => rows(by, group.name, group)),
    ),
    ...results.pass_k.flatMap(({ k, any, all }) => [
      { ...overall, measure: `pass@${k}`, ...any },
      { ...overall, measure: `pass^${k}`, ...all },
    ]),
  ];
}

/** A row for each task in each of the runs that are compared. */
export function taskRows({ tasks, changes }: Comparison): Row[] {
  const changeOf = new Map(changes.map((change) => [change.task, change]));
  return tasks.flatMap(({ id, runs }) => {
    const change = changeOf.get(id);
    return runs.map(({ run, passed, judged }) => ({
      ...{ task: id, run, passed, judged },
      change: change?.since === run ? change.change : null,
    }));
  });
}

export function runRows({ runs, rule }: Comparison): Row[] {
  return runs.map((run) => {
    const { name, status, started, level, agent, model, repeat, scores } = run;
    const { tasks_total, tasks_passed, questions_total, questions_correct } = run;
    const { tokens, cost_usd, cost_per_attempt_usd, pareto } = run;
    const { rate, low, high } = scores.tasks;
    return {
      ...{ run: name, status, started, level, agent, model, repeat, rule },
      ...{ tasks_total, tasks_passed, rate, low, high, questions_total, questions_correct },
      ...{ written_rate: scores.written.rate, vision_rate: scores.vision.rate },
      ...{ seconds: run.seconds?.total ?? null, tokens, cost_usd, cost_per_attempt_usd, pareto },
    };
  });
}
