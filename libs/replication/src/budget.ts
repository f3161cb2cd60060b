import type { Budgets, Usage } from '@replab/contracts';
import type { Replication, Spent } from './state.ts';

/** The tokens that count against a budget. Cache reads cost a tenth, and are counted apart. */
export function tokensIn(usage: Usage): number {
  return usage.input_tokens + usage.cache_write_tokens + usage.output_tokens;
}

export function spend(spent: Spent, usage: Usage): Spent {
  return {
    ...spent,
    tokens: spent.tokens + tokensIn(usage),
    cacheReadTokens: spent.cacheReadTokens + usage.cache_read_tokens,
    costUsd: spent.costUsd + usage.cost_usd,
  };
}

/** A sentence on the budget that leaves no room for a model request, if one does not. */
export function modelBudgetSpent({ spent, budgets, closing }: Replication): string | undefined {
  const { tokens, cost_usd } = closing ?? budgets;
  const count = (value: number) => value.toLocaleString('en-US');
  const allowance = closing ? ', with the allowance for the report' : '';
  if (spent.tokens >= tokens) {
    return `The token budget is spent: ${count(spent.tokens)} of ${count(tokens)}${allowance}.`;
  }
  if (cost_usd !== null && spent.costUsd >= cost_usd) {
    return `The cost budget is spent: $${spent.costUsd.toFixed(2)} of $${cost_usd.toFixed(2)}${allowance}.`;
  }
  return undefined;
}

/** A sentence on the budget that bars what comes next, if one does. */
export function budgetInTheWay(state: Replication): string | undefined {
  if (state.next.kind === 'session') return modelBudgetSpent(state);
  const used = state.spent.computeHours;
  const allowed = state.budgets.compute_hours;
  return state.next.kind === 'jobs' && used > 0 && used >= allowed
    ? `The compute budget is spent: ${used.toFixed(1)} of ${allowed} GPU-hours.`
    : undefined;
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
