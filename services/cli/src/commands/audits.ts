import type { Command } from 'commander';
import type { Context } from '../context.ts';
import { jsonOption, type JsonOption } from '../options.ts';

export function audits(program: Command, context: Context): void {
  program
    .command('audits')
    .description("list the papers that were audited, or give one's history")
    .argument('[paper]', "its path, or its audit's name")
    .addOption(jsonOption())
    .action(async (typed: string | undefined, { json }: JsonOption) => {
      const { listAudits, showHistory } = await import('../audit/histories.ts');
      await context.withLab((lab) =>
        typed === undefined
          ? listAudits(context, lab, json)
          : showHistory(context, lab, typed, json),
      );
    });
}
