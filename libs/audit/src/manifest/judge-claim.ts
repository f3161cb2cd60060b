import type { AuditRecord, Claim } from '@replab/contracts';
import { describeTarget, lookUpPrinted, measure } from '@replab/evidence';

/** `output` is what the claim's block printed or its file holds; undefined if there is neither. */
export function judgeClaim(
  claim: Claim,
  output: Uint8Array | undefined,
): AuditRecord['claims'][number] {
  const { measured, verdict, reason } = measure(claim, [output], lookUpPrinted);
  const expected = describeTarget(claim);
  const statement = claim.statement || `${claim.key || claim.output} is ${expected}`;
  return { id: claim.id, statement, expected, measured, verdict, reason };
}
