import type { Claim } from '@replab/contracts';
import { AuditClaimFields } from './claim-fields.ts';
import { faultsOf, toClaim } from './claim-rules.ts';
import { labelOf, wordsFor } from './parse-claims.ts';

export interface ClaimFault {
  /** The claim's index, then the field. */
  readonly path: readonly (string | number)[];
  readonly fault: string;
}

/** The `[[claim]]` tables of an audit's manifest, or the first thing that is wrong with them. */
export function readAuditClaims(tables: readonly unknown[]): { claims: Claim[] } | ClaimFault {
  const claims: Claim[] = [];
  for (const [index, table] of tables.entries()) {
    const fields = AuditClaimFields.safeParse(table);
    if (fields.success) claims.push(toClaim(fields.data));
    // A misspelt field is also a missing one, and the spelling is what to correct.
    const issues = fields.error?.issues ?? [];
    const unknown = issues.find((issue) => issue.code === 'unrecognized_keys');
    const issue = unknown ?? issues[0];
    if (!issue) continue;
    return {
      path: [index, ...issue.path.map(String), ...(unknown?.keys.slice(0, 1) ?? [])],
      fault: `${labelOf(table, index)}: ${wordsFor(issue)[0] ?? ''}`,
    };
  }
  for (const [index, claim] of claims.entries()) {
    const [fault] = faultsOf(claim, claims);
    if (fault === undefined) continue;
    // Each of these faults starts with its field's name.
    const [field = ''] = fault.split(/\W/);
    return { path: [index, field], fault: `Claim "${claim.id}": ${fault}` };
  }
  return { claims };
}
