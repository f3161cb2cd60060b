import type { Period } from '../moments.ts';

/** The last run to end by the period's start, and those that ended within it, the oldest first. */
export function within<Run extends { readonly updatedMs: number }>(
  runs: readonly Run[],
  { fromMs, toMs }: Period,
): Run[] {
  const ended = runs
    .filter(({ updatedMs }) => updatedMs <= toMs)
    .sort((a, b) => a.updatedMs - b.updatedMs);
  return ended.slice(
    Math.max(
      ended.findLastIndex(({ updatedMs }) => updatedMs <= fromMs),
      0,
    ),
  );
}
