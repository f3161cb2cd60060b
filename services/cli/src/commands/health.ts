import type { Command } from 'commander';
import type { Context } from '../context.ts';
import { EXIT } from '../exit-codes.ts';
import { jsonOption, type JsonOption } from '../options.ts';
import { healthJson, healthView } from '../views/health.ts';

export function health(program: Command, context: Context): void {
  program
    .command('health')
    .description("show the lab's services on every host: lag, work, and what they have set aside")
    .addOption(jsonOption())
    .action(({ json }: JsonOption) =>
      context.withBareLab(async ({ presence, bus, settings }) => {
        const { out, remote } = context;
        const report = healthJson(await presence.others(), await bus.log.lastSequence(), settings);
        if (json) out.json(report);
        else out.print(...healthView(out, report, !remote));
        if (!report.healthy) context.exitCode = EXIT.work;
      }),
    );
}
