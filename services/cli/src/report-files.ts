import { constants } from 'node:fs';
import { access, lstat, stat, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { oneLine, Refusal } from '@replab/contracts';
import type { JsonOption } from './options.ts';
import type { Output } from './terminal.ts';

/** Each but `json` names a file, or is "-" for standard output. */
export interface ReportFiles extends JsonOption {
  readonly junit?: string;
  readonly badge?: string;
  readonly csv?: string;
  readonly summaryCsv?: string;
}

export function filesNamed({ junit, badge, csv, summaryCsv }: ReportFiles): string[] {
  return [junit, badge, csv, summaryCsv].filter((file) => file !== undefined);
}

/** Refuses now what would otherwise fail after hours of work. */
export async function checkReportFiles(options: ReportFiles): Promise<void> {
  const files = [...filesNamed(options), ...(options.json ? ['-'] : [])];
  if (new Set(files).size < files.length) {
    throw new Refusal(
      'bad-usage',
      'Two reports would go to one place.',
      'Give each a file of its own.',
    );
  }
  for (const file of files.filter((name) => name !== '-')) {
    // A submission's own folder may hold a link by the name of a report.
    const found = await (file.startsWith('/dev/') ? stat : lstat)(file).catch(() => undefined);
    const mayWrite = await access(found ? file : dirname(file), constants.W_OK).then(
      () => true,
      () => false,
    );
    if (mayWrite && !found?.isDirectory() && !found?.isSymbolicLink()) continue;
    throw new Refusal(
      'bad-input',
      `${oneLine(file)} cannot be written.`,
      'Name a file, and not a link, in a folder that exists, and that you may write to.',
    );
  }
}

/** Does nothing for a report that was not asked for. */
export async function writeReport(
  out: Output,
  file: string | undefined,
  pieces: AsyncIterable<string> | string[],
): Promise<void> {
  if (file === '-') for await (const piece of pieces) out.print(piece.replace(/\n$/, ''));
  else if (file !== undefined) await writeFile(file, pieces);
}
