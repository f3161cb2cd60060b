import { agentWords, groupBy, type Change } from '@replab/bench';
import { BenchLevel, dollars, percent, plural } from '@replab/contracts';
import type { Output } from '../terminal.ts';
import { headedTable, section } from '../views/sections.ts';
import { minuteOf } from '../views/timeline.ts';
import { duration } from '../views/words.ts';
import type { ComparedRun, Comparison } from './comparison.ts';
import { costPlot } from './cost-plot.ts';
import { rateWords } from './words.ts';

/** More would not fit a screen; the CSV file has them all. */
const MAX_COLUMNS = 10;

export function compareView(out: Output, comparison: Comparison): string {
  const { runs, rule, changes, warnings } = comparison;
  const changed = (change: Change['change']) =>
    out.table(changes.filter((one) => one.change === change).map(changeRow), '  ');
  const about = runs.map((run, index) => [
    String(index + 1),
    run.name,
    run.level,
    minuteOf(run.started),
    agentWords(run),
  ]);
  const points = runs.flatMap(({ cost_per_attempt_usd: cost, scores, pareto }, index) =>
    cost === null
      ? []
      : [{ cost, accuracy: scores.tasks.rate ?? 0, mark: `${index + 1}${pareto ? '*' : ''}` }],
  );
  return [
    ...section(out, 'Runs', out.table(about, '  ')),
    ...section(out, `Scores by the ${rule} rule, with 95% intervals`, scoreTable(out, comparison)),
    ...section(out, 'Tasks passed, by level', levelTable(out, runs)),
    ...section(out, "Accuracy against cost (*: on its level's Pareto front)", [
      ...costTable(out, runs),
      ...costPlot(points),
    ]),
    ...section(
      out,
      'Where the runs differ (attempts passed; -: not judged)',
      differences(out, comparison),
    ),
    ...section(out, 'Stopped reproducing', changed('stopped')),
    ...section(out, 'Started reproducing', changed('started')),
    ...(changes.length > 0
      ? []
      : ['No task stopped or started reproducing between the first run and the last.']),
    ...(warnings.length > 0
      ? [warnings.map((text) => out.hang(out.style('yellow', 'Warning: '), text)).join('\n')]
      : []),
  ].join('\n\n');
}

function scoreTable(out: Output, { runs, shared_tasks, tasks }: Comparison): string[] {
  const most = Math.max(...runs.map((run) => run.questions_total));
  const isUneven = shared_tasks > 0 && shared_tasks < tasks.length;
  const heads = [
    '',
    'tasks',
    'written',
    'vision',
    ...(isUneven ? [plural(shared_tasks, 'shared task')] : []),
  ];
  const rows = runs.map(({ scores, on_shared_tasks: shared }, index) => [
    String(index + 1),
    ...[scores.tasks, scores.written, scores.vision].map((rate) => rateWords(out, rate, most)),
    ...(isUneven ? [`${shared.count}/${shared.of}`] : []),
  ]);
  return headedTable(out, heads, rows);
}

function levelTable(out: Output, runs: readonly ComparedRun[]): string[] {
  const levels = BenchLevel.options.filter((level) => runs.some((run) => run.level === level));
  if (levels.length < 2) return [];
  const rows = groupBy(runs, agentWords).map((own) => [
    agentWords(own[0]),
    ...levels.map(
      (level) =>
        own
          .filter((run) => run.level === level)
          .map(({ scores }) => percent(scores.tasks.rate))
          .join(', ') || '-',
    ),
  ]);
  return headedTable(out, ['', ...levels], rows);
}

function costTable(out: Output, runs: readonly ComparedRun[]): string[] {
  const rows = runs.map(
    ({ pareto, scores, cost_usd, cost_per_attempt_usd: each, seconds }, index) => [
      `${index + 1}${pareto ? '*' : ''}`,
      percent(scores.tasks.rate).padStart(6),
      dollars(cost_usd),
      each === null ? '-' : dollars(each),
      seconds ? duration(seconds.median) : '-',
    ],
  );
  return headedTable(out, ['', 'passed', 'cost', 'an attempt', 'median time'], rows);
}

function differences(out: Output, { runs, tasks }: Comparison): string[] {
  const rows = tasks
    .map(({ id, runs: outcomes }) => ({ id, shown: outcomes.slice(-MAX_COLUMNS) }))
    .filter(({ shown }) => new Set(shown.map(({ passed, judged }) => passed / judged)).size > 1)
    .map(({ id, shown }) => [
      id,
      ...shown.map(({ passed, judged }) => (judged > 0 ? `${passed}/${judged}` : '-')),
    ]);
  return headedTable(
    out,
    ['', ...runs.map((_, index) => String(index + 1)).slice(-MAX_COLUMNS)],
    rows,
  );
}

function changeRow({ task, change, since, cause, evidence, capsule_changed }: Change): string[] {
  const why = change === 'stopped' ? ` Cause: ${cause ?? ''}. ${evidence ?? ''}` : '';
  return [task, `Since ${since}.${capsule_changed ? ' The capsule has changed.' : ''}${why}`];
}
