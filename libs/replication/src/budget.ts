import {
  formatCount,
  tokensIn,
  type BudgetKind,
  type Budgets,
  type Fact,
  type Usage,
} from '@replab/contracts';
import { computeInTheWay } from './compute-budget.ts';
import type { Replication, Spent } from './state.ts';

const WARNING_SHARE = 0.8;
const MAX_UNPRICED_MODELS = 10;

export function spend(spent: Spent, usage: Usage): Spent {
  const models = spent.unpricedModels;
  const isNew =
    usage.unpriced && models.length < MAX_UNPRICED_MODELS && !models.includes(usage.model);
  return {
    computeHours: spent.computeHours,
    tokens: spent.tokens + tokensIn(usage),
    cacheReadTokens: spent.cacheReadTokens + usage.cache_read_tokens,
    costUsd: spent.costUsd + usage.cost_usd,
    unpricedModels: isNew ? [...models, usage.model] : models,
  };
}

/** A sentence on the budget that leaves no room for a model request, if one does not. */
export function modelBudgetSpent({ spent, budgets, closing }: Replication): string | undefined {
  const { tokens, cost_usd } = closing ?? budgets;
  const allowance = closing ? ', with the allowance for the report' : '';
  if (spent.tokens >= tokens) {
    return `The token budget is spent: ${formatCount(spent.tokens)} of ${formatCount(tokens)}${allowance}.`;
  }
  if (cost_usd !== null && spent.costUsd >= cost_usd) {
    const standIn =
      spent.unpricedModels.length > 0
        ? ` That is at a stand-in rate, because [prices] in replab.toml lacks ${spent.unpricedModels.join(', ')}.`
        : '';
    return `The cost budget is spent: $${spent.costUsd.toFixed(2)} of $${cost_usd.toFixed(2)}${allowance}.${standIn}`;
  }
  return undefined;
}

/** A sentence on the budget that bars what comes next, if one does. */
export function budgetInTheWay(state: Replication): string | undefined {
  const ofModel = state.next.kind === 'session' ? modelBudgetSpent(state) : undefined;
  return computeInTheWay(state) ?? ofModel;
}

/** The budgets of which 80% or more is used. */
export function runningLow({ spent, budgets }: Replication) {
  const all: { budget: BudgetKind; used: number; limit: number }[] = [
    { budget: 'tokens', used: spent.tokens, limit: budgets.tokens },
    { budget: 'cost', used: spent.costUsd, limit: budgets.cost_usd ?? Infinity },
    { budget: 'compute', used: spent.computeHours, limit: budgets.compute_hours },
  ];
  return all.filter(({ used, limit }) => used > 0 && used >= limit * WARNING_SHARE);
}

/** One warning for each total that a budget is given. One that is already spent has its checkpoint. */
export function warningDue(state: Replication): Fact<'budget.warned'> | undefined {
  const data = runningLow(state).find(
    ({ budget, used, limit }) => used < limit && state.warned[budget] !== limit,
  );
  return data && !state.end && !state.dormant ? { type: 'budget.warned', data } : undefined;
}

/** A report needs a model too, so a spent budget is stretched by the closing allowance. */
export function closingBudgets({ budgets, spent, bounds }: Replication): Budgets {
  const stretch = (limit: number, used: number) =>
    Math.max(limit, used + limit * bounds.closing_allowance);
  return {
    compute_hours: budgets.compute_hours,
    tokens: Math.ceil(stretch(budgets.tokens, spent.tokens)),
    cost_usd: budgets.cost_usd === null ? null : stretch(budgets.cost_usd, spent.costUsd),
  };
}

/** New budgets do not take back what was granted for the report. */
export function theLarger(closing: Budgets, budgets: Budgets): Budgets {
  return {
    compute_hours: budgets.compute_hours,
    tokens: Math.max(closing.tokens, budgets.tokens),
    cost_usd: budgets.cost_usd === null ? null : Math.max(closing.cost_usd ?? 0, budgets.cost_usd),
  };
}
