import { isFinished, type Filters } from '@replab/bench';
import { plural, Refusal } from '@replab/contracts';
import type { Lab } from '@replab/host';
import { loadRun, loadRuns, resultsOfRun, standingOf, type NamedRun } from '@replab/host/bench';
import type { Context } from '../context.ts';
import { periodAsOf, type Period } from '../moments.ts';
import { compareView } from './compare-view.ts';
import { comparisonOf } from './comparison.ts';
import { deliver, type Destinations } from './deliver.ts';
import type { ReportOptions } from './options.ts';
import { within } from './period.ts';
import { runRows, taskRows } from './tables.ts';

export interface CompareOptions extends ReportOptions, Filters, Destinations {
  readonly from?: string;
  readonly to?: string;
}

export async function compareRuns(
  context: Context,
  names: readonly string[],
  options: CompareOptions,
): Promise<void> {
  const { from, to, rule } = options;
  const period = periodAsOf(from, to);
  const entries = await context.withLab(async (lab) => {
    const named = [];
    for (const name of new Set(names)) named.push(await loadRun(lab, name));
    const isOverTime = named.length === 1 || (from ?? to) !== undefined;
    const graded = [];
    for (const run of isOverTime ? await seriesOf(lab, named, period) : named) {
      const results = await resultsOfRun(lab, run, options);
      graded.push({ standing: standingOf(run), taskFile: run.request.tasks, results });
    }
    return graded;
  });
  const comparison = comparisonOf(entries, rule);
  // The text has them in it, and the JSON too.
  if (options.csv === '-' || options.summaryCsv === '-')
    comparison.warnings.forEach(context.notice);
  await deliver(context, options, {
    json: comparison,
    text: () => compareView(context.out, comparison),
    csv: () => taskRows(comparison),
    summaryCsv: () => runRows(comparison),
  });
}

async function seriesOf(lab: Lab, named: readonly NamedRun[], period: Period): Promise<NamedRun[]> {
  const firstOf = ({ name, request }: NamedRun) => request.series?.first ?? name;
  const firsts = new Set(named.map(firstOf));
  const finished = (await loadRuns(lab)).filter(
    (run) => firsts.has(firstOf(run)) && isFinished(run),
  );
  const runs = within(finished, period);
  if (runs.length > 1) return runs;
  const inPeriod = runs.length < finished.length ? `, and these dates leave ${runs.length}` : '';
  throw new Refusal(
    'not-found',
    `A comparison needs two runs. The series of ${[...firsts].join(' and ')} has ${plural(finished.length, 'finished run')}${inPeriod}.`,
    `${inPeriod ? 'Widen the dates, or name' : 'Name'} another run; \`replab bench list\` lists them.`,
  );
}
