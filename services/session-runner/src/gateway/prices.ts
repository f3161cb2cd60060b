import type { Price, Settings, Usage } from '@replab/contracts';

/** Charged for a model with no listed price, so that a cost budget always binds. */
export const CEILING: Price = { input: 15, output: 75, cache_write: 18.75, cache_read: 1.5 };

/** US dollars, at the price whose name is the longest start of the model's. */
export function costOf(used: Omit<Usage, 'cost_usd'>, prices: Settings['prices']): number {
  const [longest] = Object.entries(prices)
    .filter(([name]) => used.model.startsWith(name))
    .sort(([one], [other]) => other.length - one.length);
  const price = longest?.[1] ?? CEILING;
  const microdollars =
    used.input_tokens * price.input +
    used.output_tokens * price.output +
    used.cache_write_tokens * price.cache_write +
    used.cache_read_tokens * price.cache_read;
  return microdollars / 1e6;
}
