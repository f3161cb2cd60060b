/** How a column writes its numbers. */
export interface Notation {
  readonly decimalMark: '.' | ',';
  /** What parts the thousands, if anything does. */
  readonly groupMark: '' | '.' | ',' | ' ';
}

const MAX_NUMERAL_LENGTH = 64;
/** A double holds no more, so a longer integer is an identifier, and is left as it is. */
const MAX_WHOLE = 999_999_999_999_999;
const MAX_PLACES = 20;

const NUMERAL =
  /^(["']? ?[$]?)([-+]?)((?:\d{1,3}(?: \d{3})+(?=[.,]))?[\d.,]*\d\.?|\d{1,3}(?: \d{3})+)(?:([eE])([-+]?\d{1,3}))?( ?%?["']?)$/;
const PLAIN = /^-?(?:0|[1-9]\d{0,14})(?:\.\d+)?$/;
const DIGITS = /^(?:(?:0|[1-9]\d*)(?:\.\d*)?|\.\d+)$/;
const MISSING =
  /^["']?(?:|na|n\/a|#n\/a|nan|null|none|nil|[-+]?inf(?:inity)?|[-.?]|--|-9{3,}(?:[.,]0+)?)["']?$/i;

const POINT: Notation = { decimalMark: '.', groupMark: '' };
const COMMA: Notation = { decimalMark: ',', groupMark: '' };

export const isMissing = (cell: string): boolean => cell.length < 12 && MISSING.test(cell);
export const looksNumeric = (cell: string): boolean =>
  cell.length <= MAX_NUMERAL_LENGTH && NUMERAL.test(cell);

/**
 * When every cell is like "1,234", it is kept at three places after the comma, which is right
 * under both readings.
 */
export function notationOf(cells: readonly string[]): Notation {
  const marked = cells.filter((cell) => cell.includes(',') && looksNumeric(cell));
  if (cells.some((cell) => /\d \d/.test(cell) && looksNumeric(cell))) {
    return { decimalMark: marked.length > 0 ? ',' : '.', groupMark: ' ' };
  }
  // Beside 800, 1.200 is twelve hundred.
  const pointsGroup =
    cells.every(
      (cell) => /^"?-?(?:\d{1,3}|[1-9]\d{0,2}(?:\.\d{3})+)"?$/.test(cell) || isMissing(cell),
    ) &&
    cells.some((cell) => /\.\d+\./.test(cell) || /^"?-?\d{3}"?$/.test(cell)) &&
    cells.some((cell) => /\.\d\d0/.test(cell) || /\.\d+\./.test(cell));
  if (pointsGroup) return { decimalMark: ',', groupMark: '.' };
  if (marked.length === 0) return POINT;
  if (marked.some((cell) => /\.\d{3},/.test(cell))) return { decimalMark: ',', groupMark: '.' };
  const grouped = marked.every((cell) => /^\D*[1-9]\d{0,2}(?:,\d{3})+(?!\d|,)/.test(cell));
  const settled =
    marked.some((cell) => /,\d+[,.]/.test(cell)) ||
    cells.some((cell) => /^\D*[1-9]\d{1,2}\D*$/.test(cell) && !isMissing(cell));
  return grouped && settled ? { decimalMark: '.', groupMark: ',' } : COMMA;
}

function plainDigits(digits: string, { decimalMark, groupMark }: Notation): string {
  return (groupMark ? digits.replaceAll(groupMark, '') : digits).replace(decimalMark, '.');
}

/** NaN for anything else, such as "007" or an integer too long for a double. */
export function readNumeral(cell: string, notation: Notation): number {
  if (cell.length > MAX_NUMERAL_LENGTH) return NaN;
  if (notation === POINT && PLAIN.test(cell)) return Number(cell);
  const [, , sign = '', written = '', , exponent] = NUMERAL.exec(cell) ?? [];
  const digits = plainDigits(written, notation);
  if (!DIGITS.test(digits)) return NaN;
  const value = Number(`${sign}${digits}e${exponent ?? 0}`);
  const limit = exponent === undefined ? MAX_WHOLE : 1e300;
  return Math.abs(value) <= limit ? value : NaN;
}

/** How many digits follow the decimal mark. */
export function placesOf(cell: string, { decimalMark }: Notation): number {
  const mark = cell.lastIndexOf(decimalMark);
  if (mark < 0) return 0;
  let end = mark + 1;
  while (cell.charAt(end) >= '0' && cell.charAt(end) <= '9') end++;
  return Math.min(end - mark - 1, MAX_PLACES);
}

/** A value in the manner of another cell. What is not zero is never rounded to zero. */
export function writeNumeral(value: number, like: string, notation: Notation, places: number) {
  const size = Math.abs(value);
  const fixed = () => {
    const digits = Math.min(size, MAX_WHOLE).toFixed(places);
    return size > 0 && Number(digits) === 0 ? `${digits.slice(0, -1)}1` : digits;
  };
  if (notation === POINT && PLAIN.test(like)) return value < 0 ? `-${fixed()}` : fixed();

  const [, prefix = '', plus, , letter, power = '', suffix = ''] = NUMERAL.exec(like) ?? [];
  const sign = value < 0 ? '-' : plus === '+' ? '+' : '';
  if (letter) {
    const [digits = '', exponent = ''] = size
      .toExponential(Math.max(1, placesOf(like, notation)))
      .split('e');
    const padded = exponent.slice(1).padStart(power.replace(/\D/, '').length, '0');
    const mantissa = digits.replace('.', notation.decimalMark);
    return `${prefix}${sign}${mantissa}${letter}${exponent.charAt(0)}${padded}${suffix}`;
  }
  const [whole = '', fraction] = fixed().split('.');
  const grouped = whole.replace(/\B(?=(?:\d{3})+$)/g, notation.groupMark);
  return `${prefix}${sign}${grouped}${fraction ? notation.decimalMark + fraction : ''}${suffix}`;
}
