import { plural } from '@replab/contracts';

export function duration(seconds: number): string {
  return seconds < 100
    ? `${seconds.toFixed(seconds < 10 ? 2 : 1)} s`
    : `${(seconds / 60).toFixed(1)} min`;
}

/** "a, b and 3 more", or with a noun "a, b and 3 more files". */
export function firstFew(names: readonly string[], most: number, noun?: string): string {
  const rest = names.length - most;
  const others = noun === undefined ? `${rest} more` : plural(rest, noun);
  return names.slice(0, most).join(', ') + (rest > 0 ? ` and ${others}` : '');
}
