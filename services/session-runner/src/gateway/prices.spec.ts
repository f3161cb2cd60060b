import { expect, it } from 'vitest';
import { priced } from './prices.ts';

const flat = (dollars: number) => ({
  input: dollars,
  output: dollars,
  cache_write: dollars,
  cache_read: dollars,
});
const used = (model: string) => ({
  model,
  input_tokens: 1e6,
  output_tokens: 2e6,
  cache_write_tokens: 3e6,
  cache_read_tokens: 4e6,
});

it("charges by the longest listed start of the model's name", () => {
  const prices = { big: flat(1), 'big-2-fast': flat(3), 'big-2': flat(2), local: flat(0) };
  const models = ['big-1', 'big-2-0101', 'big-2-fast', 'local'];
  expect(models.map((model) => priced(used(model), prices).cost_usd)).toEqual([10, 20, 30, 0]);
  expect(priced(used('local'), prices)).not.toHaveProperty('unpriced');
});

it('charges the stand-in rate for a model with no listed price, and says so', () => {
  expect(priced(used('not-big'), { big: flat(1) })).toMatchObject({
    cost_usd: 15 + 2 * 75 + 3 * 18.75 + 4 * 1.5,
    unpriced: true,
  });
});
