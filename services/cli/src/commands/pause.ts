import type { Command } from 'commander';
import { chooseName } from '../choose-name.ts';
import type { Context } from '../context.ts';
import { replicationCommand, type JsonOption } from '../options.ts';
import { settleAndReport } from '../report.ts';
import { decideAsHuman } from '../the-human.ts';

export function pause(program: Command, context: Context): void {
  replicationCommand(program, 'pause', 'start no more work; what is in progress finishes').action(
    (typed: string | undefined, options: JsonOption) =>
      context.withLab(async (lab) => {
        const name = await chooseName(lab, typed);
        await decideAsHuman(lab, name, () => ({ type: 'replication.paused', data: {} }));
        await settleAndReport(context, lab, name, options);
      }),
  );
}
