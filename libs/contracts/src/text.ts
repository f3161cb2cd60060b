import { closest, distance } from 'fastest-levenshtein';

/**
 * The text of a file as people really save it: UTF-8 with or without a BOM, UTF-16, or
 * Windows-1252, with any line ending. The result has `\n` line endings and composed accents.
 */
export function decodeText(bytes: Uint8Array): string {
  const text = decode(bytes)
    .replace(/^\uFEFF+/, '')
    .replace(/\r+\n?/g, (ending) => (ending.endsWith('\n') ? '\n' : '\n'.repeat(ending.length)));
  // Composing sorts a run of combining marks in quadratic time, and no script has one this long.
  return text
    .split(/(\p{M}{64})/u)
    .map((part) => part.normalize('NFC'))
    .join('');
}

function decode(bytes: Uint8Array): string {
  const [first, second] = bytes;
  if ((first === 0xff && second === 0xfe) || (first !== 0 && second === 0)) {
    return new TextDecoder('utf-16le').decode(bytes);
  }
  if ((first === 0xfe && second === 0xff) || (first === 0 && second !== 0)) {
    return new TextDecoder('utf-16be').decode(bytes);
  }
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    // UTF-8 that was cut short, or had a few bytes pasted in, is still mostly UTF-8.
    const text = new TextDecoder('utf-8', { ignoreBOM: true }).decode(bytes);
    const beyondAscii = text.replace(/\p{ASCII}+/gu, '');
    if (2 * beyondAscii.replaceAll('\uFFFD', '').length > beyondAscii.length) return text;
    // Some Node releases decode Windows-1252 as Latin-1 unless asked to stream.
    return new TextDecoder('windows-1252').decode(bytes, { stream: true });
  }
}

export function encodeText(text: string): Uint8Array {
  return new TextEncoder().encode(text);
}

/** At most `length` characters, with an ellipsis where the text was cut. */
export function clip(text: string, length: number): string {
  if (text.length <= length) return text;
  return `${text.slice(0, length - 1).replace(/[\uD800-\uDBFF]$/, '')}…`;
}

/** The last `length` characters, with an ellipsis where the text was cut. */
export function tail(text: string, length: number): string {
  if (text.length <= length) return text;
  return `…${text.slice(text.length - length + 1).replace(/^[\uDC00-\uDFFF]/, '')}`;
}

/** Anyone's text as one line with no control characters, fit for a terminal or a commit subject. */
export function oneLine(text: string, length = 200): string {
  const uncoloured = text.replace(/\p{Cc}\[[\d;]{1,20}m/gu, (code) =>
    code.startsWith('\x1b') ? '' : code,
  );
  return clip(uncoloured.replace(/[\p{Cc}\p{Bidi_Control}\s]+/gu, ' ').trim(), length);
}

/** The known word that `typed` most likely meant, if any is close. */
export function nearest(typed: string, known: readonly string[]): string | undefined {
  if (known.length === 0) return undefined;
  const lower = typed.toLowerCase();
  const best = closest(lower, known);
  return distance(lower, best) <= Math.max(2, best.length / 3) ? best : undefined;
}

/** "12,345.6". It is written out because `toLocaleString` takes a tenth of a short command's time to load. */
export function formatCount(count: number): string {
  return String(count).replace(/^-?\d{4,}/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, ','));
}

/** "1 session", "3 sessions". */
export function plural(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;
}

/** "64 KiB", "1.5 GiB". */
export function formatBytes(bytes: number): string {
  const units = ['bytes', 'KiB', 'MiB', 'GiB', 'TiB'];
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), units.length - 1);
  return `${Number((bytes / 1024 ** power).toFixed(1))} ${units[power] ?? ''}`;
}

export function percent(share: number | null): string {
  return share === null ? '' : `${(100 * share).toFixed(1)}%`;
}

export function dollars(cost: number | null): string {
  return cost === null ? 'unknown' : `$${cost.toFixed(cost > 0 && cost < 0.1 ? 4 : 2)}`;
}
