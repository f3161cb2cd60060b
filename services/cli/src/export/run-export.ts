import { stat } from 'node:fs/promises';
import { formatBytes, oneLine, plural, Refusal } from '@replab/contracts';
import type { Lab } from '@replab/host';
import { statusOf } from '@replab/replication';
import type { Choices } from '@replab/replication-store/contents';
import { digestOf } from '@replab/workspace';
import { chooseName } from '../choose-name.ts';
import type { Context } from '../context.ts';
import type { Output } from '../terminal.ts';
import { isOutOfRoom } from '../upkeep/blame-disk.ts';
import { absenceLines, absencesOf } from './absences.ts';
import { destination, refuseToReplace } from './destination.ts';
import type { Quotation } from './quotations.ts';
import { storedIn, writeExport } from './write-export.ts';

export interface ExportRequest {
  readonly name: string | undefined;
  readonly output: string;
  readonly choices: Choices | undefined;
  readonly json: boolean | undefined;
}

const QUOTATIONS_SHOWN = 10;

export async function runExport(context: Context, request: ExportRequest): Promise<void> {
  const { out, notice } = context;
  const file = await destination(request.output);
  const { state, manifest, inventory, quotations, flaw } = await context.withLab((lab) =>
    write(context, lab, file, request),
  );
  const { name, head, events, commits } = manifest;
  const absences = absencesOf(manifest, inventory);
  const { size: bytes } = await stat(file);
  if (flaw) notice(`\`replab verify\` will reject this export. ${flaw.message}`);
  if (!state.end) notice(`${name} is not finished. A later export will have another head digest.`);
  if (manifest.public) {
    notice(
      "Logs, reports, sessions' summaries and files made from the data are not withheld, and may quote what is. Look through them before you publish.",
    );
  }
  if (request.json) {
    const figures = { bytes, events, commits: commits.length, commit: commits.at(-1)?.id };
    const status = statusOf(state);
    out.json({
      name,
      file,
      head,
      public: manifest.public,
      status,
      ...figures,
      ...absences,
      quotations,
    });
    return;
  }
  const contents = `${plural(events, 'event')}, ${plural(commits.length, 'commit')}, ${formatBytes(bytes)}`;
  out.print(
    `Exported ${name} to ${oneLine(file, 4096)}: ${contents}.`,
    ...absenceLines(out, absences),
    ...quotationLines(out, quotations),
    '',
    `${out.style('bold', 'Head digest')}  ${head}`,
    out.hang(
      '',
      'Cite it. With it, anyone can check the file: replab verify FILE.zip --head DIGEST',
    ),
  );
}

function quotationLines(out: Output, quotations: readonly Quotation[]): string[] {
  if (quotations.length === 0) return [];
  const more = quotations.length - QUOTATIONS_SHOWN;
  const rows = quotations
    .slice(0, QUOTATIONS_SHOWN)
    .map(({ place, of, lines }) => [oneLine(place), `${plural(lines, 'line')} of ${oneLine(of)}`]);
  return [
    '',
    out.style('yellow', 'In the export, though they repeat what is withheld'),
    ...out.table(rows, '  '),
    ...(more > 0 ? [`  and ${more} more, which --json lists`] : []),
    '--withhold PATH leaves a file out. An event cannot be left out.',
  ];
}

async function write(context: Context, lab: Lab, file: string, { name, choices }: ExportRequest) {
  const stored = await storedIn(lab, await chooseName(lab, name));
  await refuseToReplace(file, new Set(stored.events.map(digestOf)), choices !== undefined);
  context.err.passing('Exporting…');
  try {
    return await writeExport(stored, file, { choices, env: context.env });
  } catch (cause) {
    if (!isOutOfRoom(cause)) throw cause;
    const message = `There is no room for ${oneLine(file)}.`;
    throw new Refusal('machine-lacks', message, 'Give -o a place on another disk.', { cause });
  } finally {
    context.err.passing('');
  }
}
