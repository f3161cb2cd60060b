import { formatCount, formatMinutes, type Role } from '@replab/contracts';
import type { Rate } from '@replab/evidence';

export const WHO: Record<Role | 'init' | 'human' | 'lab', string> = {
  advisor: 'Advisor',
  ra: 'Assistant',
  reviewer: 'Reviewer',
  init: 'Human',
  human: 'Human',
  lab: 'Lab',
};

const COMPACT = new Intl.NumberFormat('en-US', {
  notation: 'compact',
  maximumSignificantDigits: 3,
});

/** "1.25M". */
export function compact(value: number): string {
  return COMPACT.format(value);
}

/** "not-replicated" and "OUT_OF_MEMORY" as words. */
export function spaced(word: string): string {
  return word.replace(/[-_]/g, ' ').toLowerCase();
}

export function duration(seconds: number): string {
  const rounded = seconds < 10 ? Number(seconds.toPrecision(2)) : Math.round(seconds);
  const words = seconds < 120 ? `${rounded} s` : formatMinutes(Math.round(seconds / 60));
  return words.replaceAll(' ', '\u00A0');
}

export function share(rate: number | null): string {
  return rate === null ? '—' : `${Math.round(100 * rate)}%`;
}

/** "12 of 20; 95% interval 39–78%". */
export function rateWords({ count, of, low, high }: Rate): string {
  return low === null
    ? 'none yet'
    : `${formatCount(count)} of ${formatCount(of)}; 95% interval ${Math.round(100 * low)}–${share(high)}`;
}

export function nameOf(actor: string): string {
  return actor.replace(/^\w+:/, '');
}
