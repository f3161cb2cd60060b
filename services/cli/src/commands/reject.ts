import { undoneByRejection } from '@replab/host';
import type { Command } from 'commander';
import type { Context } from '../context.ts';
import { noteUnusedEdits, openDecision, phaseOption } from '../decision.ts';
import { replicationCommand, words, type JsonOption } from '../options.ts';
import { settleAndReport } from '../report.ts';
import { decideAsHuman } from '../the-human.ts';

interface Options extends JsonOption {
  readonly phase?: string;
  readonly message: string;
}

export function reject(program: Command, context: Context): void {
  replicationCommand(program, 'reject', 'turn down the open checkpoint')
    .addOption(phaseOption())
    .requiredOption('-m, --message <text>', 'why, for the agents', words('-m'))
    .action((typed: string | undefined, options: Options) =>
      context.withLab(async (lab) => {
        const { state, cited, edited } = await openDecision(context, lab, typed, options.phase);
        const [{ name }, { checkpoint: phase }, { message }] = [state, cited, options];
        const changes = await undoneByRejection(lab, state);
        await decideAsHuman(lab, name, () => ({
          type: 'checkpoint.rejected',
          data: { ...cited, message },
          changes,
        }));
        if (phase === 'budget' && changes?.size) {
          context.notice(
            "The Assistant's unfinished changes are left out of the report. They stay in git's history.",
          );
        }
        noteUnusedEdits(context, edited);
        await settleAndReport(context, lab, name, options, () => `Rejected "${phase}".`);
      }),
    );
}
