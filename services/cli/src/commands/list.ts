import { explain, Refusal } from '@replab/contracts';
import type { Command } from 'commander';
import type { Context } from '../context.ts';
import { EXIT } from '../exit-codes.ts';
import { jsonOption, type JsonOption } from '../options.ts';
import { overview, type Row } from '../overview.ts';
import type { Output } from '../terminal.ts';
import { verdictWords } from '../views/claims.ts';
import { localTime } from '../views/timeline.ts';
import { titledTable } from '../views/titled-table.ts';

export function list(program: Command, context: Context): void {
  program
    .command('list')
    .description("list the lab's replications")
    .addOption(jsonOption())
    .action(({ json }: JsonOption) =>
      context.withLab(async (lab) => {
        const { out, err } = context;
        const rows = [];
        for (const half of (await lab.store.halfCopies()).values()) context.notice(explain(half));
        for (const [name, found] of await overview(lab)) {
          if (found instanceof Refusal) {
            // One history that cannot be read hides no other.
            context.notice(`${name} cannot be read. ${explain(found)}`);
            context.exitCode = EXIT[found.blame];
          } else {
            rows.push(found);
          }
        }
        if (json) out.json(rows.map(({ summary }) => summary));
        else if (rows.length > 0) out.print(...table(out, rows));
        else
          err.print('There is no replication yet. Start one with `replab init` or `replab demo`.');
      }),
    );
}

function table(out: Output, rows: readonly Row[]): string[] {
  const papers = rows.map(({ summary: { name, paper, result, updated }, status }) => ({
    title: paper,
    cells: [name, status, result ? verdictWords(out, result) : '', localTime(updated).slice(0, 10)],
  }));
  return titledTable(out, ['NAME', 'STATUS', 'RESULT', 'UPDATED'], papers);
}
