import { explain, Refusal, type AuditRecord, type Claim } from '@replab/contracts';
import { describeTarget, lookUpPrinted, measure, notRun } from '@replab/evidence';

/** `output` is what the claim's block printed or its file holds, or why that is not read; undefined if there is neither. */
export function judgeClaim(
  claim: Claim,
  output: Uint8Array | Refusal | undefined,
): AuditRecord['claims'][number] {
  const { measured, verdict, reason } =
    output instanceof Refusal
      ? notRun(claim, explain(output))
      : measure(claim, [output], lookUpPrinted);
  const expected = describeTarget(claim);
  const statement = claim.statement || `${claim.key || claim.output} is ${expected}`;
  return { id: claim.id, statement, expected, measured, verdict, reason };
}
