import { stat } from 'node:fs/promises';
import type { Tallied } from '@replab/audit/corpus';
import { clip, type AuditRecord } from '@replab/contracts';
import type { Context } from '../context.ts';
import { filesNamed, writeReport, type ReportFiles } from '../report-files.ts';
import { corpusView, type Brief } from './corpus-view.ts';
import { paperView } from './paper-view.ts';

interface Audited {
  readonly records: () => AsyncIterable<AuditRecord>;
  readonly count: number;
  /** The paths as they were typed. */
  readonly typed: readonly string[];
}

export async function report(
  { out }: Context,
  audited: Audited,
  options: ReportFiles,
): Promise<void> {
  const { records, count, typed } = audited;
  let only: AuditRecord | undefined;
  const papers: (Tallied & Brief)[] = [];
  for await (const record of records()) {
    const { paper, verdict, manifest, tags, seconds, failure_mode } = record;
    const problem = record.problem && {
      ...record.problem,
      message: clip(record.problem.message, 200),
      excerpt: '',
      remedy: '',
    };
    papers.push({ paper, verdict, manifest, tags, seconds, failure_mode, problem });
    if (count === 1) only = record;
  }
  const summarize = async () => (await import('@replab/audit/corpus')).summarize(papers);

  const files = filesNamed(options);
  if (files.length > 0) {
    const { junit } = await import('./junit.ts');
    const { papersCsv, summaryCsv } = await import('./tables.ts');
    await writeReport(out, options.junit, junit(records()));
    await writeReport(out, options.csv, papersCsv(records()));
    await writeReport(out, options.summaryCsv, [summaryCsv(await summarize())]);
    const { badge } = await import('@replab/audit/badge');
    await writeReport(out, options.badge, [badge(papers.map(({ verdict }) => verdict))]);
  }
  if (files.includes('-')) return;
  if (!options.json) {
    out.print(only ? paperView(out, only) : corpusView(out, await summarize(), papers));
    return;
  }

  const isOneFile =
    typed.length === 1 &&
    (await stat(typed[0] ?? '').catch(() => undefined))?.isDirectory() !== true;
  if (only) {
    out.json(isOneFile ? only : { ...only, summary: await summarize(), papers: [only] });
    return;
  }
  out.print(`{"summary": ${JSON.stringify(await summarize(), null, 2)}, "papers": [`);
  let left = count;
  for await (const record of records()) out.print(JSON.stringify(record) + (--left > 0 ? ',' : ''));
  out.print(']}');
}
