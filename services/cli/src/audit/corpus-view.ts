import type { CorpusSummary, Rate } from '@replab/audit/corpus';
import { oneLine, percent, plural, type AuditRecord } from '@replab/contracts';
import type { Output } from '../terminal.ts';
import { section } from '../views/sections.ts';
import { duration } from '../views/words.ts';
import { placeOf, VERDICT_STYLES } from './words.ts';

export type Brief = Pick<AuditRecord, 'paper' | 'verdict' | 'problem'>;

const SHOWN = { papers: 40, tags: 25 };

export function corpusView(out: Output, summary: CorpusSummary, papers: readonly Brief[]): string {
  const { total, verdicts, tags, manifests, seconds, failure_modes } = summary;
  const cells = ({ count, of, rate, low, high }: Rate) => [
    `${count}/${of}`.padStart(2 * String(total).length + 1),
    percent(rate).padStart(6),
    out.style('dim', rate === null ? '' : `${percent(low)} to ${percent(high)}`),
  ];
  const table = (title: string, rows: string[][], ...after: string[]) =>
    section(out, title, [...out.table(rows, '  '), ...after]);
  const more = (count: number) =>
    count > 0 ? [out.style('dim', `  and ${count} more, in --json and the CSV files`)] : [];
  const failed = papers.filter(({ problem }) => problem);
  const { z, p } = manifests;
  return [
    ...table(
      'Not reproduced',
      failed
        .slice(0, SHOWN.papers)
        .map((one) => [
          out.style(VERDICT_STYLES[one.verdict], one.verdict),
          `${placeOf(one, one.problem ?? {})}: ${oneLine(one.problem?.message ?? '', 160)}`,
        ]),
      ...more(failed.length - SHOWN.papers),
    ),
    ...table(
      `Verdicts of ${plural(total, 'paper')}, with 95% intervals`,
      verdicts.map((rate) => [
        out.style(VERDICT_STYLES[rate.verdict], rate.verdict),
        ...cells(rate),
      ]),
    ),
    ...table(
      'Fully reproduced, by tag',
      tags
        .toSorted((a, b) => b.of - a.of)
        .slice(0, SHOWN.tags)
        .map((rate) => [oneLine(rate.tag, 40), ...cells(rate)]),
      ...more(tags.length - SHOWN.tags),
    ),
    ...table(
      'Fully reproduced, by manifest',
      (['declared', 'inferred'] as const).map((kind) => [kind, ...cells(manifests[kind])]),
      ...(z === null || p === null
        ? []
        : [`  z = ${z.toFixed(2)}, ${p < 0.001 ? 'p < 0.001' : `p = ${p.toFixed(3)}`}`]),
    ),
    ...table(
      'Failure modes',
      failure_modes.map(({ mode, count }) => [mode, String(count)]),
    ),
    ...(seconds.median === null || seconds.p95 === null
      ? []
      : [
          `A paper took ${duration(seconds.median)} at the median, and ${duration(seconds.p95)} at the 95th percentile.`,
        ]),
  ].join('\n\n');
}
