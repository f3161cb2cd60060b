import { dollars } from '@replab/contracts';
import type { Rate } from '@replab/evidence';

export interface Dot {
  readonly label: string;
  readonly cost: number;
  readonly accuracy: Rate;
  readonly isOnFront: boolean;
}

/** Accuracy against cost. Each point bears the number of its run in the table. */
export function Scatter({ dots }: { dots: readonly Dot[] }) {
  const most = Math.max(...dots.map(({ cost }) => cost));
  const x = (cost: number) => `${14 + (78 * cost) / most}%`;
  const y = (rate: number | null) => 216 - 200 * (rate ?? 0);
  return (
    <svg class="scatter" aria-hidden="true" height="250">
      {[0, 0.25, 0.5, 0.75, 1].map((rate) => (
        <>
          <line class="axis" x1="14%" x2="100%" y1={y(rate)} y2={y(rate)} />
          <text x="12%" y={y(rate) + 4} text-anchor="end">
            {100 * rate}%
          </text>
        </>
      ))}
      {[0, most / 2, most].map((cost) => (
        <text x={x(cost)} y="244" text-anchor="middle">
          {dollars(cost)}
        </text>
      ))}
      {dots.map(({ label, cost, accuracy: { rate, low, high }, isOnFront }) => (
        <g class={isOnFront ? 'front' : undefined}>
          <line class="interval" x1={x(cost)} x2={x(cost)} y1={y(low)} y2={y(high)} />
          <circle cx={x(cost)} cy={y(rate)} r="10" />
          <text x={x(cost)} y={y(rate) + 4} text-anchor="middle">
            {label}
          </text>
        </g>
      ))}
    </svg>
  );
}
