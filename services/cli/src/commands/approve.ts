import type { Lab } from '@replab/host';
import type { Command } from 'commander';
import { chooseName } from '../choose-name.ts';
import type { Context } from '../context.ts';
import { noteUnusedEdits, openDecision, phaseOption } from '../decision.ts';
import { replicationCommand, words, type JsonOption } from '../options.ts';
import { isPlanFile, takePlanEdits } from '../plan-edits.ts';
import { settleAndReport } from '../report.ts';
import { commentAsHuman, decideAsHuman } from '../the-human.ts';
import { claimsBesidePaper } from '../views/claims.ts';

interface Options extends JsonOption {
  readonly phase?: string;
  readonly message?: string;
}

export function approve(program: Command, context: Context): void {
  replicationCommand(
    program,
    'approve',
    'pass the open checkpoint, with any edits you made in plan/',
  )
    .addOption(phaseOption())
    .option('-m, --message <text>', 'for the agents', words('-m'))
    .action((typed: string | undefined, options: Options) =>
      context.withLab(async (lab) => {
        if (await isApprovedByBudget(context, lab, typed, options)) return;
        const {
          state,
          cited,
          edited: paths,
        } = await openDecision(context, lab, typed, options.phase);
        const [{ name }, { checkpoint: phase }, { message }] = [state, cited, options];
        const edits = await takePlanEdits(lab, state, paths.filter(isPlanFile));
        const { edited, claims, changes } = edits;
        await decideAsHuman(lab, name, () => ({
          type: 'checkpoint.approved',
          data: { ...cited, message, edited, claims },
          changes,
        }));

        noteUnusedEdits(
          context,
          paths.filter((path) => !isPlanFile(path)),
        );
        for (const { path, reason } of edits.unrendered)
          context.notice(`No PDF of ${path}: ${reason}`);
        const withEdits = edited.length > 0 ? `, with your edits to ${edited.join(', ')}` : '';
        await settleAndReport(context, lab, name, options, (situation) => {
          const approved = `Approved "${phase}"${withEdits}.`;
          if (phase !== 'plan' && phase !== 'claims' && !claims) return approved;
          const frozen = claimsBesidePaper(context.out, situation.claims);
          return [`${approved} These claims are now frozen.`, '', ...frozen].join('\n');
        });
      }),
    );
}

/** In a lab that is up, `budget` passes its checkpoint itself, and a script may still approve it afterwards. */
async function isApprovedByBudget(
  context: Context,
  lab: Lab,
  typed: string | undefined,
  options: Options,
): Promise<boolean> {
  if (options.phase !== 'budget') return false;
  const { name, checkpoint, lastApproved, end } = await lab.store.load(
    await chooseName(lab, typed),
  );
  if (checkpoint?.id === 'budget' || lastApproved !== 'budget') return false;
  const saved =
    options.message && !end ? ` ${await commentAsHuman(lab, name, options.message)}` : '';
  await settleAndReport(context, lab, name, options, () => `"budget" is already approved.${saved}`);
  return true;
}
