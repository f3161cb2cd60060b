import type { Command } from 'commander';
import type { Context } from '../context.ts';
import { replicationCommand, type JsonOption } from '../options.ts';
import { steer } from '../steer.ts';

export function pause(program: Command, context: Context): void {
  replicationCommand(program, 'pause', 'start no more work; what is in progress finishes').action(
    (typed: string | undefined, options: JsonOption) =>
      steer(context, typed, options, () => ({ type: 'replication.paused', data: {} })),
  );
}
