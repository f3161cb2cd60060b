import { agentWords } from '@replab/bench';
import { dollars, oneLine } from '@replab/contracts';
import { loadRuns, standingOf, type Standing } from '@replab/host/bench';
import type { Context } from '../context.ts';
import type { Output, Style } from '../terminal.ts';
import { minuteOf } from '../views/timeline.ts';
import { deliver } from './deliver.ts';
import type { FormatOptions } from './options.ts';

const STYLES: Record<Standing['status'], Style> = {
  finished: 'green',
  running: 'cyan',
  waiting: 'yellow',
  outage: 'yellow',
  halted: 'red',
  cancelled: 'dim',
};
const UNITS = [
  ['d', 86_400],
  ['h', 3600],
  ['min', 60],
] as const;

export async function listRuns(context: Context, options: FormatOptions): Promise<void> {
  const runs = (await context.withLab(loadRuns)).map(standingOf);
  await deliver(context, options, {
    json: runs,
    csv: () => runs,
    text: () => listView(context.out, runs),
  });
}

function listView(out: Output, runs: readonly Standing[]): string {
  if (runs.length === 0) return 'There is no benchmark run. `replab bench run` starts one.';
  const heads = ['run', 'status', 'attempts', 'level', 'cost', 'started', 'agent'];
  const [head = '', ...lines] = out.table([
    heads.map((text) => out.style('dim', text)),
    ...runs.map((run) => [
      run.name,
      out.style(STYLES[run.status], run.status),
      `${run.attempts_made}/${run.attempts_total}`,
      run.level,
      dollars(run.cost_usd),
      minuteOf(run.started),
      agentWords(run),
    ]),
  ]);
  const noted = runs.flatMap((run, index) => [
    lines[index] ?? '',
    ...notesOn(run).map((note) => out.hang('  ', note)),
  ]);
  return [head, ...noted].join('\n');
}

function notesOn(run: Standing): string[] {
  const { problem, retry_at, series, round, every_seconds, repeats_at } = run;
  const notes = [];
  if (problem !== null) notes.push(oneLine(problem, 300));
  if (retry_at !== null) notes.push(`It tries again at ${minuteOf(retry_at)}.`);
  if (series !== null && round > 1) notes.push(`Round ${round} of the series ${series}.`);
  if (every_seconds !== null) {
    const [unit, size] = UNITS.find(([, seconds]) => every_seconds % seconds === 0) ?? ['s', 1];
    const next = repeats_at === null ? '' : `, next at ${minuteOf(repeats_at)}`;
    notes.push(`Repeats every ${every_seconds / size} ${unit}${next}.`);
  }
  return notes.length > 0 ? [notes.join(' ')] : [];
}
