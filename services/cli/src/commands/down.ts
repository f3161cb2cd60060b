import type { Command } from 'commander';
import type { Context } from '../context.ts';
import { residents, stopResident } from '../embedded/residents.ts';
import { jsonOption, type JsonOption } from '../options.ts';

export function down(program: Command, context: Context): void {
  program
    .command('down')
    .description('stop what `up` and `run --daemon` started')
    .addOption(jsonOption())
    .action(async ({ json }: JsonOption) => {
      const { home, out } = context;
      const running = await residents(home);
      await Promise.all(running.map(stopResident));
      if (json) out.json({ stopped: running.map(({ pid }) => pid) });
      else if (running.length === 0) out.print('Nothing runs in the background.');
      else
        out.print('The lab is down. A session that was running keeps its files for the next run.');
    });
}
