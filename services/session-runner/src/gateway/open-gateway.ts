import type { Agent } from '@replab/contracts';
import type { Assignment, Lab } from '@replab/host';
import { modelBudgetSpent } from '@replab/replication';
import { RUNNER } from '../author.ts';
import { Gateway } from './gateway.ts';
import type { Trouble } from './trouble.ts';
import { upstreamFrom } from './upstream.ts';

export interface GatewayListener {
  /** Called whenever the agent is kept from its model: refused, failed, or made to wait. */
  onTrouble(trouble: Trouble): void;
  /** Called as requests go on, which is a sign of life however silent the agent is. */
  onProgress(): void;
}

/** Each request's use is in the log before its reply ends, so a crash never resets a budget. */
export function openGateway(
  lab: Lab,
  { state, start }: Assignment,
  _driver: Agent['driver'],
  listener: GatewayListener,
): Gateway {
  let latest = state;
  return new Gateway({
    upstream: upstreamFrom(lab.env),
    prices: lab.settings.prices,
    hasBudget: () => modelBudgetSpent(latest) === undefined,
    onTrouble: (trouble) => listener.onTrouble(trouble),
    record: async (usage) => {
      listener.onProgress();
      const metered = { type: 'session.metered', data: { start, usage } } as const;
      latest = await lab.store.change(state.name, RUNNER, () => metered);
    },
  });
}
