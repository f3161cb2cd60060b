import { describeChange } from '@replab/audit';
import { oneLine, plural, type AuditRecord, type Problem } from '@replab/contracts';
import type { Output, Style } from '../terminal.ts';
import { section } from '../views/sections.ts';
import { localTime } from '../views/timeline.ts';
import { duration } from '../views/words.ts';
import { placeOf, shortPath, VERDICT_STYLES } from './words.ts';

const SHOWN = { blocks: 30, problems: 3, changes: 20, excerptLines: 8 };
const STATUS_STYLES: Record<string, Style> = {
  ok: 'green',
  failed: 'red',
  timeout: 'red',
  skipped: 'dim',
};

/** One paper's audit, ending on what is wrong and what to do. */
export function paperView(out: Output, record: AuditRecord): string {
  const { verdict, failure_mode, blocks, outputs, claims, notes, changed, problem } = record;
  const table = (title: string, rows: string[][]) => section(out, title, out.table(rows, '  '));
  const mark = (isGood: boolean, word: string) => out.style(isGood ? 'green' : 'red', word);
  const hasRun = blocks.some(({ status }) => status !== 'skipped');
  const listed =
    blocks.length > SHOWN.blocks
      ? blocks.filter(({ problem }) => problem).slice(0, SHOWN.blocks)
      : blocks;
  const problems = blocks.flatMap((block) => block.problem ?? []);
  const others = problems.filter(
    ({ line, message }) => line !== problem?.line || message !== problem?.message,
  );
  const ran = blocks.filter(({ status }) => status === 'ok').length;
  const paragraphs = [
    [
      out.style('bold', shortPath(record.paper)),
      ...out.table(
        overview(record).map(([label = '', text = '']) => [out.style('dim', label), text]),
        '  ',
      ),
    ],
    table(
      'Blocks',
      (hasRun ? listed : []).map(({ line, cell, language, name, status, seconds }) => [
        cell ? `cell ${cell}` : `line ${line}`,
        language,
        out.style(STATUS_STYLES[status] ?? 'dim', status),
        status === 'skipped' ? '' : duration(seconds),
        oneLine(name ?? ''),
      ]),
    ),
    table(
      'Outputs',
      (hasRun ? outputs : []).map(({ name, match, actual }) => [
        mark(match, match ? 'matches' : actual ? 'differs' : 'missing'),
        oneLine(name),
      ]),
    ),
    table(
      'Claims',
      claims.map(({ id, verdict, reason }) => [
        id,
        mark(verdict === 'replicated', verdict.replace('-', ' ')),
        oneLine(reason, 400),
      ]),
    ),
    notes.map((note) => out.hang(out.style('yellow', 'Note: '), oneLine(note, 600))),
    ...[...(problem ? [problem] : []), ...others]
      .slice(0, SHOWN.problems)
      .map((one) => problemLines(out, record, one)),
    changed
      ? [
          `The verdict was ${changed.verdict} on ${localTime(changed.time)}. ${changed.changes.length > 0 ? 'Since then:' : 'No package, dataset or file has changed.'}`,
          ...changed.changes.slice(0, SHOWN.changes).map((change) => `  ${describeChange(change)}`),
        ]
      : [],
    [
      `${out.style(VERDICT_STYLES[verdict], verdict)}${failure_mode ? ` (${failure_mode})` : ''}: ` +
        (verdict === 'inconclusive'
          ? "this is the lab's failure, not the paper's, and it is tried again over 7 days."
          : blocks.length === 0
            ? 'it has no block to run.'
            : `${ran} of ${plural(blocks.length, 'block')} ran, in ${duration(record.seconds)}.`),
    ],
  ];
  return paragraphs.flatMap((lines) => (lines.length > 0 ? lines.join('\n') : [])).join('\n\n');
}

function overview({
  title,
  manifest,
  environment: { installed },
  datasets,
}: AuditRecord): string[][] {
  const runtimes = installed.filter(({ from }) => from === 'runtime');
  const packages = installed.length - runtimes.length;
  const tools = [
    ...runtimes.map(({ name, version }) => `${name} ${version}`),
    ...(packages ? [plural(packages, 'package')] : []),
  ];
  const rows = [
    ['Title', oneLine(title ?? '')],
    ['Manifest', manifest],
    ['Ran with', oneLine(tools.join(', '))],
    ['Datasets', oneLine(datasets.map(({ name }) => name).join(', '))],
  ];
  return rows.filter(([, text]) => text);
}

function problemLines(out: Output, record: AuditRecord, problem: Problem): string[] {
  const excerpt = problem.excerpt?.trimEnd().split('\n').slice(-SHOWN.excerptLines) ?? [];
  return [
    out.hang(
      '',
      `${out.style('bold', placeOf(record, problem))}: ${oneLine(problem.message, 1000)}`,
    ),
    ...excerpt.map((line) => out.style('dim', `  │ ${oneLine(line, 300)}`)),
    out.hang('  ', out.style('cyan', oneLine(problem.remedy, 1000))),
  ];
}
