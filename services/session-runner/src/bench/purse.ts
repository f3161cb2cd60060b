import type { BenchRun } from '@replab/bench';
import { formatCount } from '@replab/contracts';
import type { Lab } from '@replab/host';
import { RUNNER } from '../author.ts';
import type { Purse } from '../gateway/open-gateway.ts';
import { fault } from '../gateway/trouble.ts';

/** An attempt spends from limits of its own. */
export function purseOf({ benches }: Lab, name: string, start: number): Purse {
  return {
    balance: async () => {
      const run = await benches.load(name);
      const left = run && leftOf(run, start);
      if (!left) return fault('This attempt was cancelled, or given to another.');
      const spent = limitReached(run, start);
      return spent ? { cause: 'budget', detail: spent.detail } : left;
    },
    record: async (usage) => {
      await benches.change(name, RUNNER, () => ({ type: 'bench.metered', data: { start, usage } }));
    },
  };
}

/** Which limit on its model an attempt has reached, if any. */
export function limitReached(run: BenchRun, start: number) {
  const { tokens = Infinity, usd = Infinity } = leftOf(run, start) ?? {};
  const { limits } = run.request;
  if (tokens <= 0) {
    const detail = `It reached its limit of ${formatCount(limits.tokens)} tokens.`;
    return { ending: 'tokens', detail } as const;
  }
  const detail = `It reached its limit of $${limits.cost_usd?.toFixed(2) ?? ''}.`;
  return usd <= 0 ? ({ ending: 'cost', detail } as const) : undefined;
}

function leftOf({ holds, request: { limits } }: BenchRun, start: number) {
  const { spent } = holds.find((hold) => hold.start === start) ?? {};
  return (
    spent && {
      tokens: limits.tokens - spent.tokens,
      usd: (limits.cost_usd ?? Infinity) - spent.costUsd,
    }
  );
}
