import type { Command } from 'commander';
import type { Context } from '../context.ts';
import { replicationCommand, type JsonOption } from '../options.ts';
import { steer } from '../steer.ts';

export function resume(program: Command, context: Context): void {
  replicationCommand(program, 'resume', 'undo a pause').action(
    (typed: string | undefined, options: JsonOption) =>
      steer(context, typed, options, () => ({ type: 'replication.resumed', data: {} })),
  );
}
