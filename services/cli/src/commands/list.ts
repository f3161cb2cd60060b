import { explain, Refusal } from '@replab/contracts';
import { summaryJson } from '@replab/host';
import type { Replication } from '@replab/replication';
import { replay } from '@replab/replication-store';
import type { Command } from 'commander';
import type { Context } from '../context.ts';
import { EXIT } from '../exit-codes.ts';
import { jsonOption, type JsonOption } from '../options.ts';
import type { Output } from '../terminal.ts';
import { verdictWords } from '../views/claims.ts';
import { statusWords } from '../views/status.ts';
import { localTime } from '../views/timeline.ts';
import { titledTable } from '../views/titled-table.ts';

export function list(program: Command, context: Context): void {
  program
    .command('list')
    .description("list the lab's replications")
    .addOption(jsonOption())
    .action(({ json }: JsonOption) =>
      context.withLab(async ({ bus, store, home }) => {
        const { out, err } = context;
        const states = [];
        for (const half of (await store.halfCopies()).values()) context.notice(explain(half));
        for (const [name, found] of await replay(bus)) {
          if (found instanceof Refusal) {
            // One history that cannot be read hides no other.
            context.notice(`${name} cannot be read. ${explain(found)}`);
            context.exitCode = EXIT[found.blame];
          } else {
            states.push(found);
          }
        }
        if (json) out.json(states.map((state) => summaryJson(state, home.project(state.name))));
        else if (states.length > 0) out.print(...table(out, states));
        else
          err.print('There is no replication yet. Start one with `replab init` or `replab demo`.');
      }),
    );
}

function table(out: Output, states: readonly Replication[]): string[] {
  const papers = states.map((state) => ({
    title: state.paper.title,
    cells: [
      state.name,
      statusWords(state),
      state.verification ? verdictWords(out, state.verification.result) : '',
      localTime(state.updatedAt).slice(0, 10),
    ],
  }));
  return titledTable(out, ['NAME', 'STATUS', 'RESULT', 'UPDATED'], papers);
}
