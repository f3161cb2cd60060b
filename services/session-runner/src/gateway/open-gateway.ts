import type { Agent } from '@replab/contracts';
import type { Assignment, Lab } from '@replab/host';
import { modelBudgetSpent, type Replication } from '@replab/replication';
import { RUNNER } from '../author.ts';
import type { Amount } from './account.ts';
import type { Api } from './api.ts';
import { Gateway } from './gateway.ts';
import { SERVED } from './served.ts';
import { fault, type Trouble } from './trouble.ts';
import { VENDORS } from './upstream.ts';

export interface GatewayListener {
  /** Called whenever the agent is kept from its model: refused, failed, or made to wait. */
  onTrouble(trouble: Trouble): void;
  /** Called as requests go on, which is a sign of life however silent the agent is. */
  onProgress(): void;
}

/** Spending is read from the log and written to it, so neither a crash nor a rival resets it. */
export function openGateway(
  lab: Lab,
  { state: { name }, start }: Assignment,
  driver: Agent['driver'],
  listener: GatewayListener,
): Gateway {
  // A program that brings its own key for OpenAI must not be led to a gateway that has none.
  const isServed = ({ vendor }: Api) =>
    driver !== 'command' || vendor !== VENDORS.openai || Boolean(lab.env[vendor.keyVariable]);
  return new Gateway({
    ...SERVED[driver],
    apis: SERVED[driver].apis.filter(isServed),
    env: lab.env,
    prices: lab.settings.prices,
    retryMs: lab.settings.sessions.retry_minutes * 60_000,
    balance: async () => balanceOf(await lab.store.load(name), start),
    record: async (usage) => {
      const metered = { type: 'session.metered', data: { start, usage } } as const;
      await lab.store.change(name, RUNNER, () => metered);
    },
    onTrouble: (trouble) => listener.onTrouble(trouble),
    onProgress: () => listener.onProgress(),
  });
}

function balanceOf(state: Replication, start: number): Amount | Trouble {
  if (state.work?.hold?.start !== start) {
    return fault('This session was cancelled, or its work was given to another.');
  }
  const detail = modelBudgetSpent(state);
  if (detail) return { cause: 'budget', detail };
  const { tokens, cost_usd } = state.closing ?? state.budgets;
  return {
    tokens: tokens - state.spent.tokens,
    usd: cost_usd === null ? Infinity : cost_usd - state.spent.costUsd,
  };
}
