import { Decimal } from 'decimal.js';

/** Decimal arithmetic, so that a value on a bound is on it. No printed number comes near 100 digits. */
export const Exact = Decimal.clone({ precision: 100, toExpNeg: -7, toExpPos: 15 });

export interface PrintedNumber {
  /** "71.9%" has the value 71.9. */
  readonly value: Decimal;
  /** One unit of the last printed digit: 0.1 for "71.9%". */
  readonly step: Decimal;
  readonly percent: boolean;
}

const MAX_PRINTED_LENGTH = 64;
const MAX_EXPONENT = 300;

/** Everything that typesetters, word processors and PDF readers put for a minus sign. */
export const MINUS_SIGNS = '\\-\u2010-\u2015\u2212\uFE63\uFF0D\u02D7';

/** A group of thousands never starts with 0, so "0,456" is not taken for 456. */
const WHOLE = String.raw`[1-9]\d{0,2}(?<separator>[, '’_])\d{3}(?:\k<separator>\d{3})*|\d*`;
const DECIMALS = String.raw`(?:\d{3} )+\d{1,3}|\d*`;
/** A pasted "10-3" has lost its superscript but is clear; "103" is not. */
const POWER = String.raw`[eE](?<short>[-+]?\d+)| ?[×x*·⋅] ?10 ?(?:\^ ?\(?|(?=-))(?<long>[-+]?\d+)\)?`;
const NUMBER = new RegExp(
  String.raw`^(?<sign>[-+]?) ?(?<whole>${WHOLE})(?:[.·](?<decimals>${DECIMALS}))??(?:${POWER})? ?(?<percent>%)?$`,
);

/** Reads a number as a paper prints it. Undefined if it is not one, or could be read in two ways. */
export function readPrinted(printed: string | number): PrintedNumber | undefined {
  if (typeof printed === 'string' && printed.length > MAX_PRINTED_LENGTH) return undefined;
  const groups = NUMBER.exec(plainSpelling(String(printed)))?.groups;
  if (!groups) return undefined;
  const whole = (groups['whole'] ?? '').replace(/\D/g, '');
  const decimals = (groups['decimals'] ?? '').replace(/\D/g, '');
  const exponent = Number(groups['short'] ?? groups['long'] ?? 0);
  if ((!whole && !decimals) || Math.abs(exponent) > MAX_EXPONENT) return undefined;
  const lastPlace = exponent - decimals.length;
  const value = new Exact(`${groups['sign'] ?? ''}${whole}${decimals}e${lastPlace}`);
  if (!Number.isFinite(value.toNumber())) return undefined;
  return { value, step: new Exact(`1e${lastPlace}`), percent: groups['percent'] !== undefined };
}

function plainSpelling(text: string): string {
  return (
    text
      // Normalising alone would turn 10³ into 103.
      .replace(/[⁺⁻]?[⁰¹²³⁴-⁹]+/g, '^$&')
      .replace(/[₀-₉]/g, '?')
      .normalize('NFKC')
      .replace(/\\(?:times|cdot)/g, '×')
      .replace(/\\textminus/g, '-')
      .replace(/\\[,;: ]/g, ' ')
      .replace(/\\(?=%)|[${}\p{Cf}]/gu, '')
      .replace(new RegExp(`--|[${MINUS_SIGNS}]`, 'g'), '-')
      .replace(/\s+/g, ' ')
      .trim()
      .replace(/^([-+]?)(?=10\^)/, (sign) => `${sign}1×`)
  );
}
