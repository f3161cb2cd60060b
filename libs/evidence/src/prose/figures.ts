import { MINUS_SIGNS, readPrinted } from '../printed-number.ts';

/** A number as a text prints it. */
export interface Figure {
  readonly printed: string;
  readonly value: number;
  /** One unit of its last digit. */
  readonly step: number;
  readonly percent: boolean;
  readonly start: number;
  readonly end: number;
}

const MINUS = `[${MINUS_SIGNS}]`;
/** A dash after a digit or a letter joins a range or a name, and is no sign. */
const SIGN = String.raw`(?:(?<![\p{L}\d%)${MINUS_SIGNS}])[-\u2212\u2013]{1,2})?`;
const DIGITS = String.raw`[1-9]\d{0,2}(?:[,\u2009]\d{3}(?!\d)){1,6}(?:\.\d+)?|\d+(?:\.\d+)?|\.\d+`;
const POWER = String.raw`[eE][-+]?\d+| ?× ?10(?:\^${MINUS}?\d+|⁻?[⁰¹²³⁴-⁹]+)`;
/** Not a part of a word, a path, a commit id or a version such as 1.2.3. */
const FIGURE = new RegExp(
  String.raw`${SIGN}(?<![\p{L}\d_^.#]|\p{L}[-/]|\^-)(?:${DIGITS})(?:${POWER})?` +
    String.raw`(?!\.?\d|\.\p{L}{2}|(?!(?:x|pp)\b)[\p{L}_])(?:\s?(?:%|per\s?cent\b))?`,
  'gu',
);

export function figuresIn(text: string): Figure[] {
  return [...text.matchAll(FIGURE)].flatMap(({ 0: printed, index }) => {
    const number = read(printed);
    return number ? { printed, ...number, start: index, end: index + printed.length } : [];
  });
}

/** Most numbers are plain decimals, which need none of the slow, exact reading. */
function read(printed: string): Pick<Figure, 'value' | 'step' | 'percent'> | undefined {
  const plain = /^\d{1,15}(?:\.(\d{1,15}))?$/.exec(printed);
  if (plain)
    return { value: Number(printed), step: Number(`1e-${plain[1]?.length ?? 0}`), percent: false };
  const number = readPrinted(printed.replace(/per\s?cent/, '%'));
  return number && { ...number, value: number.value.toNumber(), step: number.step.toNumber() };
}

/** Only the values, and fast enough for megabytes of JSON, tables and logs. */
export function valuesIn(text: string): number[] {
  const numbers = /(?:(?<![\w%)-])[-\u2212\u2013])?(?<![\w.])(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?/g;
  const bare = (text.match(numbers) ?? []).map((one) => Number(one.replace(/^[−–]/, '-')));
  const spelled = text.match(/.{0,24}(?:\d[,\u2009]\d{3}\b(?!,\d{0,2}\b)|× ?10).{0,24}/g) ?? [];
  return bare.concat(
    spelled.slice(0, 5000).flatMap((part) => figuresIn(part).map(({ value }) => value)),
  );
}

/** How freely a figure may be read. */
export interface Latitude {
  /** It gives a size, as in "a drop of 0.3", and so may lack the sign. */
  readonly unsigned?: boolean;
  /** It is a bound, as in "under 0.5%", and so may be rounded away from the value. */
  readonly bound?: boolean;
}

/** Values among which to look for what a figure rounds. */
export class Values {
  private readonly sorted: Float64Array;

  constructor(values: readonly number[]) {
    this.sorted = Float64Array.from(values.filter(Number.isFinite)).sort();
  }

  /** At the figure's own precision, with either of the two as a percentage. */
  has({ value, step, percent }: Figure, { unsigned, bound }: Latitude = {}): boolean {
    const reach = step * (bound ? 1 : 0.5) + Math.abs(value) * 1e-12;
    const size = Math.abs(value);
    const scales = [1];
    if (percent || (size > 1 && size <= 100 && step < 1)) scales.push(0.01);
    if (!percent && size <= 1 && size >= 10 * step) scales.push(100);
    return (unsigned ? [value, -value] : [value]).some((signed) =>
      scales.some((scale) => this.holdsBetween((signed - reach) * scale, (signed + reach) * scale)),
    );
  }

  private holdsBetween(low: number, high: number): boolean {
    let [from, to] = [0, this.sorted.length];
    while (from < to) {
      const middle = (from + to) >>> 1;
      if ((this.sorted[middle] ?? Infinity) < low) from = middle + 1;
      else to = middle;
    }
    return (this.sorted[from] ?? Infinity) <= high;
  }
}
