import { expect, it } from 'vitest';
import { costOf } from './prices.ts';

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
  expect(models.map((model) => costOf(used(model), prices))).toEqual([10, 20, 30, 0]);
});

it('charges the ceiling for a model with no listed price', () => {
  expect(costOf(used('not-big'), { big: flat(1) })).toBe(15 + 2 * 75 + 3 * 18.75 + 4 * 1.5);
});
