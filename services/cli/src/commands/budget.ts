import { Refusal } from '@replab/contracts';
import type { Command } from 'commander';
import type { Context } from '../context.ts';
import {
  budgetsFrom,
  replicationCommand,
  withBudgetOptions,
  type BudgetOptions,
  type JsonOption,
} from '../options.ts';
import { steer } from '../steer.ts';

export function budget(program: Command, context: Context): void {
  withBudgetOptions(replicationCommand(program, 'budget', 'set new totals for the budgets')).action(
    (typed: string | undefined, options: BudgetOptions & JsonOption) => {
      if ((options.tokenBudget ?? options.computeBudget ?? options.costBudget) === undefined) {
        const remedy =
          'Give --token-budget, --compute-budget or --cost-budget. `replab status` shows them.';
        throw new Refusal('bad-usage', 'No budget is given.', remedy);
      }
      return steer(
        context,
        typed,
        options,
        ({ budgets }) => ({
          type: 'budget.changed',
          data: { budgets: budgetsFrom(options, budgets) },
        }),
        'The budget is set.',
      );
    },
  );
}
