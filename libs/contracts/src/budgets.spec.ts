import { describe, expect, it } from 'vitest';
import { refusalOf } from '../../../test/support/refusals.ts';
import { parseComputeBudget, parseCostBudget, parseTokenBudget } from './budgets.ts';

const NEVER = ['', ' ', '-5', '\u22125', 'lots', 'k', 'NaN', 'Infinity', '1e99', '5 5', '0x10'];

describe.each([
  {
    kind: 'token',
    parse: parseTokenBudget,
    read: [
      [500_000, '500k', '500K', '500 k', '500,000', '500000', '500_000', '500 000', '0.5M', '5e5'],
      [500_000, ' 500k tokens\n', '500\u202F000', "500'000", '500’000', '５００ｋ', '500 thousand'],
      [1_500_000, '1.5M', '1.5m', '1,5M', '1.5 million', '1,500,000', '1,500k', '1.5e+6'],
      [1_100_000, '1.1M'],
      [2e9, '2B', '2 billion'],
    ],
    refused: ['0', '1.5', '500.000', '500.000 tokens', ' 500.000', '500,00', '50h', '$40', '5MB'],
  },
  {
    kind: 'compute',
    parse: parseComputeBudget,
    read: [
      [50, '50 GPU-hours', '50 gpu hours', '50h', '50', '50 hrs', '50GPUh', '50 GPU\u2011hours'],
      [50, '50\u00A0GPU–hours', '50 gpu_hours', '50-gpu-hours', '50 GPU·h'],
      [0.5, '0.5h', '.5 h', '0,5 hours'],
      [1000, '1,000 GPU-hours', '1k GPU-hours'],
      [0, '0'],
    ],
    refused: ['90m', '90 min', '2 days', '50 GPUs', '50 CPU-hours', '1h30'],
  },
  {
    kind: 'cost',
    parse: parseCostBudget,
    read: [
      [40, '40', '$40', '40$', 'US$ 40', '40 USD', 'USD 40', '40 dollars', '40.00'],
      [12.5, '12.50', '12,50'],
      [1200.5, '$1,200.50'],
    ],
    refused: ['0', '€40', '40 EUR', '40h'],
  },
])('a $kind budget', ({ kind, parse, read, refused }) => {
  it.each(read.flatMap(([amount, ...spellings]) => spellings.map((typed) => [typed, amount])))(
    'typed as %j is %d',
    (typed, amount) => {
      expect(parse(typed)).toBe(amount);
    },
  );

  it.each([...NEVER, ...refused])('typed as %j is refused, with examples', async (typed) => {
    const { message, remedy } = await refusalOf(() => parse(typed));
    expect(message).toContain(`is not a ${kind} budget`);
    expect(remedy).toMatch(/like .*\d/);
  });
});
