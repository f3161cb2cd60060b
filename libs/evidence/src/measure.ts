import { oneLine, plural, type Claim, type Measurement, type Verdict } from '@replab/contracts';
import type { Decimal } from 'decimal.js';
import { lookUp } from './output.ts';
import { Exact, readPrinted } from './printed-number.ts';
import { meanWithInterval } from './t-interval.ts';
import {
  acceptedRange,
  describeTarget,
  formatValue,
  inOutputUnit,
  statedNumbers,
} from './target.ts';

/** Fifty reasons ride in one event. */
const MAX_REASON_LENGTH = 600;

/** Judges a claim by its output file from each seed's run; undefined where a run left none. */
export function measure(
  claim: Claim,
  outputs: readonly (Uint8Array | undefined)[],
  findValue = lookUp,
): Measurement {
  if (outputs.length !== claim.seeds) {
    return notRun(claim, `It needs ${plural(claim.seeds, 'run')}, and got ${outputs.length}.`);
  }
  const inRun = (index: number) => (claim.seeds > 1 ? `Run ${index + 1} of ${claim.seeds}: ` : '');
  const values: unknown[] = [];
  for (const [index, output] of outputs.entries()) {
    const found = findValue(claim, output);
    if ('fault' in found) return notRun(claim, inRun(index) + found.fault);
    values.push(found.value);
  }

  const unusable = (index: number, wanted: string) => {
    const place = claim.key ? `"${claim.key}" in ${claim.output}` : claim.output;
    const held = `${place} is ${describeValue(values[index])}`;
    return judged(claim, 'inconclusive', null, `${inRun(index)}${held}, not ${wanted}.`);
  };
  if (typeof claim.expected === 'boolean') {
    const answers = values.map(asBoolean);
    if (!answers.every(isDefined)) return unusable(answers.indexOf(undefined), 'true or false');
    return judgeAnswers(claim, claim.expected, answers);
  }
  const numbers = values.map((value) => asNumber(value, claim));
  if (!numbers.every(isDefined)) return unusable(numbers.indexOf(undefined), 'a finite number');
  const [first, second] = numbers;
  return first && !second ? judgeNumber(claim, first) : judgeMean(claim, numbers);
}

export function notRun(claim: Claim, reason: string): Measurement {
  return judged(claim, 'not-run', null, reason);
}

function judged(
  claim: Claim,
  verdict: Verdict,
  measured: Decimal | boolean | null,
  reason: string,
): Measurement {
  return {
    claim: claim.id,
    verdict,
    // Adding zero turns -0, which JSON would not give back, into 0.
    measured: Exact.isDecimal(measured) ? measured.toNumber() + 0 : measured,
    reason: oneLine(reason, MAX_REASON_LENGTH),
  };
}

function judgeAnswers(claim: Claim, expected: boolean, answers: readonly boolean[]): Measurement {
  const agreeing = answers.filter((answer) => answer === expected).length;
  const subject = claim.seeds > 1 ? `All ${claim.seeds} runs` : 'The run';
  const [claimed, opposite] = [String(expected), String(!expected)];
  if (agreeing === answers.length) {
    return judged(claim, 'replicated', expected, `${subject} gave ${claimed}, as claimed.`);
  }
  if (agreeing === 0) {
    const reason = `${subject} gave ${opposite}; the claim is ${claimed}.`;
    return judged(claim, 'not-replicated', !expected, reason);
  }
  const reason = `Only ${agreeing} of ${claim.seeds} runs gave ${claimed}.`;
  return judged(claim, 'inconclusive', null, reason);
}

function judgeNumber(claim: Claim, value: Decimal): Measurement {
  const { low, high } = acceptedRange(claim);
  const holds = value.gte(low) && value.lte(high);
  const relation = holds ? 'meets' : 'misses';
  const reason = `The measured ${formatValue(claim, value)} ${relation} the target, ${describeTarget(claim)}.`;
  return judged(claim, holds ? 'replicated' : 'not-replicated', value, reason);
}

function judgeMean(claim: Claim, values: readonly Decimal[]): Measurement {
  const accepted = acceptedRange(claim);
  const { mean, low, high } = meanWithInterval(values);
  const interval: [number, number] = [low.toNumber() + 0, high.toNumber() + 0];
  if (!interval.every(Number.isFinite)) {
    return judged(claim, 'inconclusive', mean, 'The runs differ too widely to give an interval.');
  }
  const inside = low.gte(accepted.low) && high.lte(accepted.high);
  const outside = high.lt(accepted.low) || low.gt(accepted.high);
  const verdict = inside ? 'replicated' : outside ? 'not-replicated' : 'inconclusive';
  const relation = inside ? 'inside' : outside ? 'wholly outside' : 'only partly inside';
  const subject = low.eq(high)
    ? `All ${claim.seeds} runs gave the same value, ${formatValue(claim, mean)}, which`
    : `The 95% interval of the mean of ${claim.seeds} runs, ` +
      `${formatValue(claim, low)} to ${formatValue(claim, high)},`;
  const reason = `${subject} lies ${relation} the target, ${describeTarget(claim)}.`;
  return { ...judged(claim, verdict, mean, reason), interval };
}

function asBoolean(value: unknown): boolean | undefined {
  if (typeof value === 'boolean') return value;
  const word = typeof value === 'string' ? value.trim().toLowerCase() : '';
  return word === 'true' || word === 'false' ? word === 'true' : undefined;
}

function asNumber(value: unknown, claim: Claim): Decimal | undefined {
  if (typeof value === 'number') return Number.isFinite(value) ? new Exact(value) : undefined;
  if (typeof value !== 'string' || mayHaveDecimalComma(value, claim)) return undefined;
  const number = readPrinted(value);
  return number && inOutputUnit(number, claim.unit).value;
}

/** "1,412" is taken for thousands only where the claim is about thousands. */
function mayHaveDecimalComma(text: string, claim: Claim): boolean {
  return (
    /^\D*\d{1,3},\d{3}\D*$/.test(text) &&
    statedNumbers(claim).every((stated) => readPrinted(stated)?.value.abs().lt(1000))
  );
}

function describeValue(value: unknown): string {
  if (typeof value === 'string') return `the text "${oneLine(value, 40)}"`;
  if (Array.isArray(value)) return `a list of ${value.length}`;
  return typeof value === 'object' && value !== null ? 'an object' : String(value);
}

function isDefined<Value>(value: Value | undefined): value is Value {
  return value !== undefined;
}
