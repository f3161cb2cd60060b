import { setImmediate } from 'node:timers/promises';
import pMap from 'p-map';

const CONCURRENCY = 16;
const STREAMS_AT_ONCE = 2;
const LONGEST_TURN_MS = 20;

/** A file up to this size is held in memory; a larger one is streamed. */
export const MAX_BUFFERED_BYTES = 1024 * 1024;

/**
 * Works on a few items at a time. After a failure it starts no more, and waits for those under way,
 * so that the caller can remove the folder without a late write bringing it back.
 *
 * `work` may block for a moment, as the event loop gets its turns. For a call such as lstat, the trip
 * to another thread costs many times the call itself.
 */
export async function forEachBounded<Item>(
  items: Iterable<Item>,
  work: (item: Item) => Promise<void> | void,
  concurrency = CONCURRENCY,
): Promise<void> {
  const failures: unknown[] = [];
  let turnBegan = performance.now();
  await pMap(
    items,
    async (item) => {
      if (performance.now() - turnBegan > LONGEST_TURN_MS) {
        await setImmediate();
        turnBegan = performance.now();
      }
      try {
        if (failures.length === 0) await work(item);
      } catch (error) {
        failures.push(error);
      }
    },
    { concurrency },
  );
  if (failures.length > 0) throw failures[0];
}

/** The same for files by their paths. Each stream holds several chunks, so few run at once. */
export async function forEachFile<File extends { readonly size: number }>(
  files: Iterable<readonly [string, File]>,
  work: (path: string, file: File) => Promise<void>,
): Promise<void> {
  const all = [...files];
  const small = all.filter(([, { size }]) => size <= MAX_BUFFERED_BYTES);
  const large = all.filter(([, { size }]) => size > MAX_BUFFERED_BYTES);
  await forEachBounded(small, (file) => work(...file));
  await forEachBounded(large, (file) => work(...file), STREAMS_AT_ONCE);
}
