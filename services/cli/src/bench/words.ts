import { percent } from '@replab/contracts';
import type { Rate } from '@replab/evidence';
import type { Output } from '../terminal.ts';

type Share = Pick<Rate, 'rate' | 'low' | 'high'>;

export function shareWords(out: Output, { rate, low, high }: Share): string {
  if (rate === null || low === null || high === null) return '';
  const interval = `(${Math.round(100 * low)}–${Math.round(100 * high)})`;
  return `${percent(rate).padStart(6)} ${out.style('dim', interval)}`;
}

/** `most` is the largest total in its column. */
export function rateWords(out: Output, rate: Rate, most: number): string {
  const counts = rate.of === 0 ? '-' : `${rate.count}/${rate.of}`;
  return `${counts.padStart(2 * String(most).length + 1)} ${shareWords(out, rate)}`.trimEnd();
}
