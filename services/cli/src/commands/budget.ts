import { Refusal } from '@replab/contracts';
import { ProjectFolder } from '@replab/git-archivist';
import type { Lab } from '@replab/host';
import { budgetInTheWay, type Replication } from '@replab/replication';
import type { Command } from 'commander';
import { chooseName } from '../choose-name.ts';
import type { Context } from '../context.ts';
import {
  budgetsFrom,
  replicationCommand,
  withBudgetOptions,
  type BudgetOptions,
  type JsonOption,
} from '../options.ts';
import { isPlanFile } from '../plan-edits.ts';
import { settleAndReport } from '../report.ts';
import { decideAsHuman } from '../the-human.ts';

export function budget(program: Command, context: Context): void {
  withBudgetOptions(
    replicationCommand(program, 'budget', 'set new totals; work that a spent one stopped goes on'),
  ).action((typed: string | undefined, options: BudgetOptions & JsonOption) => {
    if ((options.tokenBudget ?? options.computeBudget ?? options.costBudget) === undefined) {
      const remedy =
        'Give --token-budget, --compute-budget or --cost-budget. `replab status` shows them.';
      throw new Refusal('bad-usage', 'No budget is given.', remedy);
    }
    return context.withLab(async (lab) => {
      const name = await chooseName(lab, typed);
      const state = await decideAsHuman(lab, name, ({ budgets }) => ({
        type: 'budget.changed',
        data: { budgets: budgetsFrom(options, budgets) },
      }));
      if (hasRoomAgain(state)) await passCheckpoint(context, lab, name);
      await settleAndReport(context, lab, name, options, () => 'The budget is set.');
    });
  });
}

function hasRoomAgain(state: Replication): boolean {
  return state.checkpoint?.topic === 'budget' && budgetInTheWay(state) === undefined;
}

/** Raising the budget is the human's answer at its checkpoint, unless they have more to say. */
async function passCheckpoint({ notice }: Context, lab: Lab, name: string): Promise<void> {
  const edited = await new ProjectFolder(lab, name, notice).editedPaths().catch(() => []);
  if (edited.some(isPlanFile)) {
    notice(
      'You have edits in plan/, so the checkpoint stays open for `replab approve` to take them.',
    );
    return;
  }
  await decideAsHuman(lab, name, (state) => {
    const { checkpoint, tree } = state;
    if (!checkpoint || !hasRoomAgain(state)) return undefined;
    const data = { checkpoint: checkpoint.id, opened: checkpoint.opened, tree, edited: [] };
    return { type: 'checkpoint.approved', data };
  });
}
