import tQuantile from '@stdlib/stats-base-dists-t-quantile';
import type { Decimal } from 'decimal.js';
import { Exact } from './printed-number.ts';
import type { Range } from './target.ts';

/** The mean of two or more values, with its two-sided 95% Student's t-interval. */
export function meanWithInterval(values: readonly Decimal[]): Range & { mean: Decimal } {
  const count = values.length;
  const mean = Exact.sum(...values).div(count);
  const variance = Exact.sum(...values.map((value) => value.minus(mean).pow(2))).div(count - 1);
  const standardError = variance.div(count).sqrt();
  const margin = standardError.times(tQuantile(0.975, count - 1));
  return { mean, low: mean.minus(margin), high: mean.plus(margin) };
}
