import {
  isRefusal,
  LAYOUT,
  nearest,
  oneLine,
  parseToml,
  plural,
  Refusal,
  type Claim,
} from '@replab/contracts';
import type { z } from 'zod';
import { ClaimFields, MAX_CLAIMS, ToleranceFields } from './claim-fields.ts';
import { faultsOf, toClaim } from './claim-rules.ts';

const MAX_FAULTS_SHOWN = 8;

/**
 * Reads `plan/claims.toml`. The refusal lists several faults at once, each with its claim, field
 * and cure, because an agent pays for every round with an attempt.
 */
export function parseClaims(bytes: Uint8Array): Claim[] {
  const claims: Claim[] = [];
  const faults: string[] = [];
  for (const [index, table] of claimTables(bytes).entries()) {
    const fields = ClaimFields.safeParse(table);
    if (fields.success) {
      claims.push(toClaim(fields.data));
    } else {
      const label = labelOf(table, index);
      faults.push(...fields.error.issues.flatMap(wordsFor).map((fault) => `${label}: ${fault}.`));
    }
  }
  for (const claim of claims) {
    faults.push(...faultsOf(claim, claims).map((fault) => `Claim "${claim.id}": ${fault}.`));
  }
  if (faults.length === 0) return claims;

  const hidden = faults.length - MAX_FAULTS_SHOWN;
  const shown = faults.slice(0, MAX_FAULTS_SHOWN).join(' ');
  throw new Refusal(
    'bad-input',
    `${LAYOUT.claims} cannot be used. ${shown}${hidden > 0 ? ` And ${hidden} more.` : ''}`,
    'Correct the file; docs/claims.md describes every field.',
  );
}

function claimTables(bytes: Uint8Array): unknown[] {
  const { claim = [], ...others } = readToml(bytes);
  const refuse = (fault: string, remedy: string) =>
    new Refusal('bad-input', `${LAYOUT.claims} ${fault}.`, remedy);

  const [stray] = Object.keys(others);
  if (stray !== undefined) {
    throw refuse(
      `has an ${unknownKey(stray, ['claim'])} outside any claim`,
      'Start each claim with a line [[claim]], and put its fields below.',
    );
  }
  const tables: unknown[] = Array.isArray(claim) ? claim : [claim];
  if (tables.length === 0) {
    throw refuse('holds no claim', 'Add a [[claim]] with id, statement, expected, output and key.');
  }
  if (tables.length > MAX_CLAIMS) {
    throw refuse(
      `holds ${plural(tables.length, 'claim')}; the limit is ${MAX_CLAIMS}`,
      'Keep those that matter most.',
    );
  }
  return tables;
}

/** Callers have one code to look for, whatever is wrong with the file. */
function readToml(bytes: Uint8Array): Record<string, unknown> {
  try {
    return parseToml(bytes, LAYOUT.claims);
  } catch (error) {
    if (!isRefusal(error, 'too-large')) throw error;
    throw new Refusal('bad-input', error.message, error.remedy);
  }
}

export function labelOf(table: unknown, index: number): string {
  const id = typeof table === 'object' && table !== null && 'id' in table ? table.id : undefined;
  return typeof id === 'string' && id.trim() ? `Claim "${oneLine(id, 64)}"` : `Claim ${index + 1}`;
}

export function wordsFor(issue: z.core.$ZodIssue): string[] {
  const field = issue.path.filter((part) => typeof part === 'string').join('.');
  if (issue.code !== 'unrecognized_keys') return [`${field || 'it'} ${issue.message}`];
  const known = Object.keys((field ? ToleranceFields : ClaimFields).shape);
  return issue.keys.map((key) => `${field ? `${field} has an ` : ''}${unknownKey(key, known)}`);
}

function unknownKey(key: string, known: readonly string[]): string {
  const meant = known.find((name) => key.toLowerCase().startsWith(name)) ?? nearest(key, known);
  const hint = meant === undefined ? `known: ${known.join(', ')}` : `did you mean "${meant}"?`;
  return `unknown key "${oneLine(key, 40)}" (${hint})`;
}
