import type { Price, Settings, Usage } from '@replab/contracts';
import type { Used } from './meter.ts';

type Prices = Settings['prices'];

/** Charged for a model with no listed price, so that a cost budget always binds. */
const STAND_IN: Price = { input: 15, output: 75, cache_write: 18.75, cache_read: 1.5 };

/** Adds the cost, at the price whose name is the longest start of the model's. */
export function priced(used: Used, prices: Prices): Usage {
  const [longest] = Object.entries(prices)
    .filter(([name]) => used.model.startsWith(name))
    .sort(([one], [other]) => other.length - one.length);
  const price = longest?.[1] ?? STAND_IN;
  const microdollars =
    used.input_tokens * price.input +
    used.output_tokens * price.output +
    used.cache_write_tokens * price.cache_write +
    used.cache_read_tokens * price.cache_read;
  return { ...used, cost_usd: microdollars / 1e6, ...(!longest && { unpriced: true }) };
}

/** The most that so many tokens could cost. Only the reply says which model answered. */
export function highestCost(input: number, output: number, prices: Prices): number {
  const all = [STAND_IN, ...Object.values(prices)];
  const inputRates = all.flatMap((price) => [price.input, price.cache_write, price.cache_read]);
  const outputRates = all.map((price) => price.output);
  return (input * Math.max(...inputRates) + output * Math.max(...outputRates)) / 1e6;
}
