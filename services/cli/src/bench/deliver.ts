import type { Context } from '../context.ts';
import { toCsv, type Row } from '../csv.ts';
import { checkReportFiles, writeReport } from '../report-files.ts';
import type { FormatOptions } from './options.ts';

interface Formats {
  readonly json: unknown;
  readonly text: () => string;
  readonly csv: () => Row[];
  readonly summaryCsv?: () => Row[];
}

export interface Destinations extends FormatOptions {
  readonly summaryCsv?: string;
}

/** Writes the CSV files that were asked for, and prints JSON or text unless one of them is printed. */
export async function deliver(
  { out }: Context,
  options: Destinations,
  formats: Formats,
): Promise<void> {
  await checkReportFiles(options);
  for (const table of ['csv', 'summaryCsv'] as const) {
    const file = options[table];
    if (file !== undefined) await writeReport(out, file, [toCsv(formats[table]?.() ?? [])]);
  }
  if (options.json) out.json(formats.json);
  else if (options.csv !== '-' && options.summaryCsv !== '-') out.print(formats.text());
}
