import type { Command } from 'commander';
import type { Context } from '../context.ts';
import { replicationCommand, words, type JsonOption } from '../options.ts';
import { steer } from '../steer.ts';

export function cancel(program: Command, context: Context): void {
  replicationCommand(program, 'cancel', 'abandon it for good, and stop what is in progress')
    .option('-m, --message <text>', 'why', words('-m'))
    .action((typed: string | undefined, options: JsonOption & { message?: string }) =>
      steer(context, typed, options, () => ({
        type: 'replication.cancelled',
        data: { message: options.message },
      })),
    );
}
