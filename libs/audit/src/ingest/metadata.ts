import { oneLine } from '@replab/contracts';
import { MAX_TAGS } from './limits.ts';

/** What lies at a path of keys in data of any shape. */
export function valueAt(data: unknown, ...path: readonly string[]): unknown {
  return path.reduce<unknown>(
    (value, key) =>
      typeof value === 'object' && value !== null && Object.hasOwn(value, key)
        ? (value as Record<string, unknown>)[key]
        : undefined,
    data,
  );
}

/** A scalar as one line of text, unless it is empty. */
export function textAt(data: unknown, ...path: readonly string[]): string | undefined {
  const value = valueAt(data, ...path);
  if (typeof value === 'number' || typeof value === 'boolean') return String(value);
  if (typeof value !== 'string') return undefined;
  return oneLine(value.slice(0, 2000).normalize('NFC'), 300) || undefined;
}

export function tagsOf(data: unknown): string[] {
  const value = valueAt(data, 'tags');
  const items: unknown[] = Array.isArray(value)
    ? value
    : typeof value === 'string'
      ? value.split(',')
      : [value];
  return [...new Set(items.flatMap((item) => textAt(item) ?? []))].slice(0, MAX_TAGS);
}

/** The language of the Jupyter kernel that front matter or a notebook's metadata names. */
export function kernelHint(data: unknown): string {
  const kernel = valueAt(data, 'kernelspec') ?? valueAt(data, 'jupyter', 'kernelspec');
  const stated =
    textAt(kernel, 'language') ?? textAt(data, 'language_info', 'name') ?? textAt(data, 'language');
  if (stated !== undefined) return stated.toLowerCase();
  // A kernel's name is free text, and most often that of a Python environment.
  const name = textAt(kernel, 'name')?.toLowerCase() ?? '';
  return /^(ir|r|bash|javascript|julia|octave|matlab|stata)(?![a-z])/.exec(name)?.[1] ?? 'python';
}
