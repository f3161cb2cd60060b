import type { AuditVerdict } from '@replab/contracts';
import { toneOf } from '../parts/marks.tsx';
import { spaced } from '../parts/words.ts';

/** A paper's verdicts over time. */
export function Strip({ verdicts }: { verdicts: readonly AuditVerdict[] }) {
  return (
    <span
      class="strip"
      role="img"
      aria-label={`Verdicts, the oldest first: ${verdicts.map(spaced).join(', ')}`}
    >
      {verdicts.map((verdict) => (
        <i class={toneOf(verdict)} title={spaced(verdict)} />
      ))}
    </span>
  );
}
