import { formatCount, oneLine, type BudgetKind } from '@replab/contracts';
import { formatHours, runningLow, type Replication } from '@replab/replication';
import type { Output } from '../terminal.ts';

/** What is used of each budget, as labelled rows. */
export function budgetRows(out: Output, state: Replication): [string, string][] {
  const { budgets, spent } = state;
  const flagged = (kind: BudgetKind, text: string) => {
    const low = runningLow(state).find(({ budget }) => budget === kind);
    if (!low?.limit) return text;
    return out.style('yellow', `${text} (${Math.floor((100 * low.used) / low.limit)}%)`);
  };
  const hours = `${formatHours(spent.computeHours)} of ${formatCount(budgets.compute_hours)} GPU-hours`;
  return [
    ['Tokens', flagged('tokens', `${formatCount(spent.tokens)} of ${formatCount(budgets.tokens)}`)],
    ['Cost', flagged('cost', cost(state))],
    ['Compute', flagged('compute', hours)],
  ];
}

function cost({ budgets: { cost_usd: limit }, spent }: Replication): string {
  const charged = `$${spent.costUsd.toFixed(2)}${limit === null ? '' : ` of $${limit.toFixed(2)}`}`;
  if (spent.unpricedModels.length === 0) return charged;
  const unknown = `unknown: [prices] in replab.toml lacks ${oneLine(spent.unpricedModels.join(', '))}`;
  return limit === null
    ? unknown
    : `${unknown}. At a stand-in rate, the budget is charged ${charged}`;
}
