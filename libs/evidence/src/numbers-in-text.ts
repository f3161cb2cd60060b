import type { Decimal } from 'decimal.js';
import { MINUS_SIGNS, readPrinted, type PrintedNumber } from './printed-number.ts';

export interface Span {
  readonly start: number;
  readonly end: number;
}

const MAX_OCCURRENCES = 1000;
const MINUS = `[${MINUS_SIGNS}]`;

const THOUSANDS = String.raw`(?:[,'’\u00A0\u2009\u202F]|\{,\}|\\,)\d{3}(?!\d)`;
const POWER =
  String.raw`[eE](?:${MINUS}|\+)?\d+|[ $]{0,3}(?:[×x*·⋅]|\\times|\\cdot)[ $]{0,3}10` +
  String.raw`(?:\$?\^\{?(?:${MINUS}|\+)?\d+\}?| ?${MINUS}\d+|⁻?[⁰¹²³⁴-⁹]+)`;

/** A whole number token: not the tail of a word or of a longer number, nor part of "1.2.3". */
function tokenPattern(thousands: string): RegExp {
  const digits = String.raw`[1-9]\d{0,2}(?:${thousands}){1,9}(?:\.\d+)?|\d+(?:[.·]\d+)?|\.\d+`;
  const barePower = String.raw`10(?:\^\{?${MINUS}?\d+\}?|⁻[⁰¹²³⁴-⁹]+)`;
  return new RegExp(
    String.raw`(?<![\p{sc=Latin}\d]|\d\.|[ (]\.)(?:${barePower}|(?:${digits})(?:${POWER})?)(?!\.?\d)(?:[ \u00A0\u2009\u202F]?\\?%)?`,
    'gu',
  );
}

/** "246 775" is one number in a sentence and two in a table, so it is read both ways. */
const TOKEN_PATTERNS = [tokenPattern(THOUSANDS), tokenPattern(String.raw` \d{3}(?!\d)`)] as const;

/** A dash after a digit or a letter joins a range ("10–20") or a name ("top-5"), and is no sign. */
const SIGN_BEFORE = new RegExp(
  String.raw`(?:(?<![\p{L}\d%)${MINUS_SIGNS}])${MINUS}{1,2}\$?|(?:[=≈(] ?${MINUS}|(?<!\d ?)\u2212)\s?|\\textminus(?:\{\}| )?)$`,
  'u',
);

/** Where a text prints the number, sign and all. 0.719 is also found as "71.9%". */
export function occurrencesOf(wanted: PrintedNumber, text: string): Span[] {
  // Most tokens lack the wanted digits, and are passed over without being parsed.
  const digits = significantDigits(wanted.value);
  const spans = new Map<number, Span>();
  for (const [pass, pattern] of TOKEN_PATTERNS.entries()) {
    for (const { 0: token, index } of text.matchAll(pattern)) {
      if (spans.size >= MAX_OCCURRENCES) break;
      if (pass > 0 && !/\d \d/.test(token)) continue;
      if (!token.replace(/\D/g, '').includes(digits)) continue;
      const negative = SIGN_BEFORE.test(text.slice(Math.max(0, index - 16), index));
      const number = readPrinted(negative ? `-${token}` : token);
      if (number && isSame(wanted, number)) {
        spans.set(index, { start: index, end: index + token.length });
      }
    }
  }
  return [...spans.values()];
}

function isSame(wanted: PrintedNumber, { value, percent }: PrintedNumber): boolean {
  return value.eq(wanted.value) || (percent && !wanted.percent && value.div(100).eq(wanted.value));
}

function significantDigits(value: Decimal): string {
  return value.toExponential().replace(/e.*|\D/g, '');
}
