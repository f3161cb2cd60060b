import type { Rate } from '@replab/evidence';
import type { Tone } from '../parts/marks.tsx';
import { share } from '../parts/words.ts';

/** A share of the width, and its interval if it has one. The figure is written beside it. */
export function Bar({
  rate,
  low = null,
  high = null,
  tone = 'busy',
}: Pick<Rate, 'rate'> & Partial<Rate> & { tone?: Tone }) {
  const at = (value: number) => `${(100 * value).toFixed(1)}%`;
  return (
    <svg class={`share ${tone}`} aria-hidden="true" height="14">
      <rect class="track" width="100%" y="2" height="10" rx="3" />
      <rect class="fill" width={at(rate ?? 0)} y="2" height="10" rx="3" />
      {low !== null && high !== null && (
        <line class="interval" x1={at(low)} x2={at(high)} y1="7" y2="7" />
      )}
    </svg>
  );
}

export function Score({ rate }: { rate: Rate }) {
  return rate.of === 0 ? (
    <>—</>
  ) : (
    <>
      {share(rate.rate)}{' '}
      <span class="muted">
        ({rate.count} of {rate.of})
      </span>
      <Bar {...rate} />
    </>
  );
}
