import {
  acceptedWords,
  agentWords,
  answerWords,
  type GradedQuestion,
  type GradedTask,
  type Scores,
} from '@replab/bench';
import { dollars, oneLine, plural } from '@replab/contracts';
import type { Results } from '@replab/host/bench';
import type { Output } from '../terminal.ts';
import { headedTable, section } from '../views/sections.ts';
import { minuteOf } from '../views/timeline.ts';
import { duration } from '../views/words.ts';
import { rateWords, shareWords } from './words.ts';

const MAX_FILES_SHOWN = 8;

/** The totals come last, where a terminal leaves them in sight. With `all`, right answers are shown too. */
export function resultsView(out: Output, results: Results, all = false): string {
  const detailed = results.tasks.filter(
    ({ state, passed }) => state === 'graded' && (all || !passed),
  );
  return [
    heading(out, results),
    ...section(out, 'Tasks', taskTable(out, results)),
    ...section(
      out,
      all ? 'Answers' : 'Misses',
      detailed.flatMap((task) => details(out, task, results, all)),
    ),
    ...section(out, 'Scores, with 95% intervals', scoreTable(out, results)),
    ...section(out, 'Of k attempts at a task', passTable(out, results)),
    closing(out, results)
      .map((line) => out.hang('', line))
      .join('\n'),
  ].join('\n\n');
}

function heading(out: Output, { run, rule }: Results): string {
  if (!run) return `Graded by the ${rule} rule.`;
  const about = `${agentWords(run)} on ${oneLine(run.source, 80)}, ${run.level} level, ${minuteOf(run.started)}`;
  return out.hang(`${out.style('bold', run.name)}: `, `${about}. Graded by the ${rule} rule.`);
}

function label({ id, attempt }: GradedTask, { repeat }: Results): string {
  return repeat > 1 ? `${id} #${attempt}` : id;
}

function taskTable(out: Output, results: Results): string[] {
  const heads = ['task', 'result', 'right', ...(results.run ? ['time', 'cost', 'cause'] : [''])];
  const rows = results.tasks.map((task) => {
    const { state, passed, seconds } = task;
    const verdict = passed ? out.style('green', 'passed') : out.style('red', 'failed');
    const spent = seconds === null ? ['', ''] : [duration(seconds), dollars(task.cost_usd)];
    return [
      label(task, results),
      state === 'graded' ? verdict : out.style('yellow', state),
      `${task.questions_correct}/${task.questions_total}`,
      ...(results.run ? [...spent, task.cause ?? ''] : [observed(task)]),
    ];
  });
  return headedTable(out, heads, rows);
}

/** What a report alone shows of a failure. */
function observed({ passed, report_problem, missing_files, questions }: GradedTask): string {
  if (passed) return '';
  if (report_problem !== null) return 'no usable report';
  if (missing_files.length > 0) return 'files missing';
  return questions.some(({ correct, answer }) => !correct && answer !== null)
    ? 'wrong answer'
    : 'not answered';
}

function details(out: Output, task: GradedTask, results: Results, all: boolean): string[] {
  const { cause, evidence, report_problem, missing_files: missing } = task;
  const files = missing.slice(0, MAX_FILES_SHOWN).map((path) => oneLine(path, 80));
  if (missing.length > files.length) files.push(`${missing.length - files.length} more`);
  const facts = [
    evidence && `Cause: ${cause ?? ''}. ${evidence}`,
    report_problem && oneLine(report_problem, 300),
    files.length > 0 &&
      `Expected, but ${results.run ? 'not made' : 'not found'}: ${files.join(', ')}`,
  ];
  return [
    out.hang(
      `  ${out.style('cyan', label(task, results))}  `,
      out.style('dim', task.title === task.id ? '' : oneLine(task.title, 70)),
    ),
    ...facts.flatMap((fact) => (fact ? [out.hang('    ', fact)] : [])),
    ...task.questions
      .filter(({ correct }) => all || !correct)
      .flatMap((question) => answerLines(out, question, report_problem === null)),
  ];
}

function answerLines(out: Output, graded: GradedQuestion, hasReport: boolean): string[] {
  const { question, correct, answer, accepted, note } = graded;
  const mark = correct ? out.style('green', '✓') : out.style('red', '✗');
  const isUnanswered = !hasReport || note?.startsWith('not answered');
  const given = isUnanswered
    ? (note ?? '')
    : `answered ${answerWords(answer)}${note ? ` (${note})` : ''}`;
  return [
    out.hang(`    ${mark} `, oneLine(question, 400)),
    out.hang('      ', `${given}; accepted: ${acceptedWords(accepted, answer)}`),
  ];
}

function scoreTable(out: Output, results: Results): string[] {
  const { scores, by_language, by_field, tasks_total, questions_total } = results;
  const row = (name: string, { tasks, questions }: Scores) => [
    oneLine(name, 30),
    rateWords(out, tasks, tasks_total),
    rateWords(out, questions, questions_total),
  ];
  const groups = [by_language, by_field].filter(({ length }) => length > 1).flat();
  return headedTable(
    out,
    ['', 'tasks', 'questions'],
    [
      row(results.run ? `All (${results.run.level})` : 'All', scores),
      ['Written', '', rateWords(out, scores.written, questions_total)],
      ['Vision', '', rateWords(out, scores.vision, questions_total)],
      ...groups.map((group) => row(group.name, group)),
    ],
  );
}

function passTable(out: Output, { repeat, pass_k }: Results): string[] {
  const rows = pass_k.map(({ k, any, all }) => [
    String(k),
    shareWords(out, any),
    shareWords(out, all),
  ]);
  return headedTable(
    out,
    ['k', 'any passes (pass@k)', 'all pass (pass^k)'],
    repeat > 1 ? rows : [],
  );
}

function closing(out: Output, results: Results): string[] {
  const {
    run,
    repeat,
    causes,
    seconds,
    tokens,
    cost_usd: cost,
    attempts_not_made: unmade,
  } = results;
  const tasks = `${results.tasks_passed} of ${plural(results.tasks_total, repeat > 1 ? 'attempt' : 'task')} passed`;
  const repeats =
    repeat > 1 ? ` (${plural(results.distinct_tasks, 'task')}, ${repeat} times each)` : '';
  const questions = `${results.questions_correct} of ${plural(results.questions_total, 'question')} right`;
  const lines = [out.style('bold', `${tasks}${repeats}; ${questions}.`)];
  if (!run)
    return causes.length > 0
      ? [...lines, 'Reports alone do not show why a task failed, or what it cost.']
      : lines;

  if (unmade > 0) {
    const why = run.status === 'cancelled' ? 'the run was cancelled' : 'the run is not finished';
    lines.push(
      out.style(
        'yellow',
        `Counted as failed: ${plural(unmade, 'attempt')} not made, since ${why}.`,
      ),
    );
  }
  if (causes.length > 0)
    lines.push(`Causes: ${causes.map(({ cause, count }) => `${cause} ${count}`).join(', ')}.`);
  const price = cost === null ? 'unknown, since a model has no price' : dollars(cost);
  lines.push(`Cost: ${price} (${plural(tokens ?? 0, 'token')}).`);
  if (seconds)
    lines.push(
      `Time: ${duration(seconds.total)} in all, ${duration(seconds.median)} for the median attempt.`,
    );
  const failed = results.tasks.find(
    ({ cause, ending }) => cause && cause !== 'lab' && ending !== 'no-environment',
  );
  if (failed) {
    const attempt = repeat > 1 ? ` --attempt ${failed.attempt}` : '';
    lines.push(
      `To see what the agent did: replab bench logs ${run.name} --task ${failed.id}${attempt}`,
    );
  }
  return lines;
}
