import type { Claim, Verdict } from '@replab/contracts';
import { MAX_OUTPUT_LEVELS, parseOutput } from '../output.ts';
import { readPrinted } from '../printed-number.ts';
import { macroValues, type Judged } from '../report/claim-words.ts';
import { acceptedRange, inOutputUnit, statedNumbers } from '../target.ts';
import { Values, valuesIn } from './figures.ts';

/** A longer list, such as one score for each example, would hold nearly any number by chance. */
const MAX_LIST_LENGTH = 100;

export interface ClaimValues {
  readonly claim: Claim;
  readonly verdict: Verdict;
  /** The measured value, as the lab prints it. */
  readonly shown: string;
  readonly claimed: Values;
  readonly measured: Values;
  /** Its tolerance, and how its two values differ. */
  readonly derived: Values;
}

export function valuesOfClaim(judged: Judged): ClaimValues {
  const [claim, { verdict, measured, interval }] = judged;
  const claimed = statedNumbers(claim).flatMap((stated) => {
    const number = readPrinted(stated);
    return number ? inOutputUnit(number, claim.unit).value.toNumber() : [];
  });
  const found = typeof measured === 'number' ? [measured] : [];
  const { low, high } = acceptedRange(claim);
  const ranges = [[low.toNumber(), high.toNumber()], interval ?? []];
  const halfWidths = ranges.map(([from = NaN, to = NaN]) => (to - from) / 2);
  const differences = claimed.flatMap((stated) =>
    found.flatMap((value) => {
      const gap = Math.abs(value - stated);
      return [gap, gap / stated, gap / value, value / stated, gap / (halfWidths[0] ?? NaN)];
    }),
  );
  const { abs = NaN, rel = NaN } = claim.tolerance ?? {};
  const sizes = [abs, rel, ...halfWidths, ...differences];
  return {
    ...{ claim, verdict, shown: macroValues(judged).measured },
    claimed: new Values(claimed),
    measured: new Values([...found, ...(interval ?? [])]),
    derived: new Values([...(ranges[0] ?? []), ...sizes, ...sizes.map((size) => -size)]),
  };
}

/** The numbers in an output. Of a long list, only its length, ends and extremes. */
export function valuesOfOutput(text: string): number[] {
  try {
    return leavesOf(parseOutput(text), 0);
  } catch {
    return valuesIn(text);
  }
}

function leavesOf(value: unknown, level: number): number[] {
  if (typeof value === 'number') return [value];
  if (typeof value === 'string') return valuesIn(value);
  if (typeof value !== 'object' || value === null || level > MAX_OUTPUT_LEVELS) return [];
  const members = Object.values(value);
  const leaves = members.flatMap((member) => leavesOf(member, level + 1));
  if (!Array.isArray(value) || members.length <= MAX_LIST_LENGTH) return leaves;
  const sorted = Float64Array.from(leaves).sort();
  return [members.length, leaves[0], leaves.at(-1), sorted[0], sorted.at(-1)].map(Number);
}
