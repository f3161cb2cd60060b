import pMap from 'p-map';

const CONCURRENCY = 16;

/** A file up to this size is held in memory; a larger one is streamed. */
export const MAX_BUFFERED_BYTES = 1024 * 1024;

/**
 * Works on a few items at a time. After a failure it starts no more, and waits for those under way,
 * so that the caller can remove the folder without a late write bringing it back.
 */
export async function forEachBounded<Item>(
  items: Iterable<Item>,
  work: (item: Item) => Promise<void>,
): Promise<void> {
  const failures: unknown[] = [];
  await pMap(
    items,
    async (item) => {
      if (failures.length === 0) await work(item).catch((error: unknown) => failures.push(error));
    },
    { concurrency: CONCURRENCY },
  );
  if (failures.length > 0) throw failures[0];
}
