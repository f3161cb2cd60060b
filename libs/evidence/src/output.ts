import { decodeText, formatBytes, oneLine, type Claim } from '@replab/contracts';
import JSON5 from 'json5';

export const MAX_OUTPUT_BYTES = 4 * 1024 * 1024;
export const MAX_OUTPUT_LEVELS = 64;
const MAX_KEYS_SHOWN = 8;

/** Where a value is: a file, and a key or a label in it. */
export type Place = Pick<Claim, 'output' | 'key'>;

/** The value at a claim's key, or a sentence that says what to repair. */
export type Lookup = { readonly value: unknown } | { readonly fault: string };

export function lookUp(claim: Place, bytes: Uint8Array | undefined): Lookup {
  const { output } = claim;
  if (!bytes) return { fault: `reproduce.sh did not write ${output}.` };
  if (bytes.length > MAX_OUTPUT_BYTES) return overTheLimit(claim);
  const text = decodeText(bytes);
  if (!text.trim()) return { fault: `${output} is empty; it must hold JSON.` };
  let document: unknown;
  try {
    document = parseOutput(text);
  } catch (error) {
    const cause = error instanceof Error ? error.message.replace(/^JSON5: /, '') : '';
    return { fault: `${output} is not valid JSON (${oneLine(cause, 80)}).` };
  }
  return lookUpIn(document, claim);
}

export function overTheLimit({ output }: Place): Lookup {
  const limit = formatBytes(MAX_OUTPUT_BYTES);
  return { fault: `${output} is over the limit of ${limit}; keep only the results in it.` };
}

export function lookUpIn(document: unknown, { output, key }: Place): Lookup {
  if (isTooDeep(document)) {
    return { fault: `${output} is nested deeper than the limit of ${MAX_OUTPUT_LEVELS} levels.` };
  }

  const dotted = key.replace(/\[(\d+)\]/g, '.$1').replace(/^\./, '');
  const values = [...new Set([key, dotted].flatMap((path) => valuesAt(document, path)))];
  if (values.length > 1) return { fault: `${output} has several values at "${key}"; rename one.` };
  if (values.length === 0) {
    return { fault: `${output} has no key "${key}"; ${whatIsThere(document, dotted)}.` };
  }
  // R's jsonlite writes every scalar as a list of one.
  const [value] = values;
  return { value: Array.isArray(value) && value.length === 1 ? value[0] : value };
}

/** Python writes NaN and Infinity, which only JSON5 reads; the built-in parser is much faster. */
export function parseOutput(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    // JSON5 prints a warning for each of these separators.
    return JSON5.parse(text.replace(/[\u2028\u2029]/g, ' '));
  }
}

function isContainer(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null;
}

function isTooDeep(value: unknown, level = 1): boolean {
  if (!isContainer(value)) return false;
  return level > MAX_OUTPUT_LEVELS || Object.values(value).some((v) => isTooDeep(v, level + 1));
}

/** An array's `length` and whatever an object inherits are not data. */
function holds(value: unknown, name: string): value is Record<string, unknown> {
  return isContainer(value) && Object.prototype.propertyIsEnumerable.call(value, name);
}

/** Every value that a path can mean, since a name such as "p0.05" holds a dot of its own. */
function valuesAt(value: unknown, path: string): unknown[] {
  const deeper = [...path.matchAll(/\./g)].flatMap(({ index }) => {
    const name = path.slice(0, index);
    return holds(value, name) ? valuesAt(value[name], path.slice(index + 1)) : [];
  });
  return holds(value, path) ? [value[path], ...deeper] : deeper;
}

/** Describes the last place on the path that exists. */
function whatIsThere(document: unknown, path: string): string {
  const reached: string[] = [];
  let value = document;
  for (const name of path.split('.')) {
    if (!holds(value, name)) break;
    value = value[name];
    reached.push(name);
  }
  const place = reached.length > 0 ? `"${reached.join('.')}"` : 'its top level';
  if (!isContainer(value)) return `${place} is a single value`;
  if (Array.isArray(value)) return `${place} is a list of ${value.length}, counted from 0`;
  const keys = Object.keys(value);
  const shown = keys.slice(0, MAX_KEYS_SHOWN).map((name) => `"${oneLine(name, 30)}"`);
  if (keys.length > MAX_KEYS_SHOWN) shown.push('…');
  return `${place} ${keys.length > 0 ? `holds ${shown.join(', ')}` : 'is empty'}`;
}
