import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { Watchdog } from './watchdog.ts';

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

function isStoppedAfter(watchdog, milliseconds) {
  vi.advanceTimersByTime(milliseconds);
  return watchdog.signal.aborted;
}

it('does not count the wait for a model as silence', () => {
  const watchdog = new Watchdog(1000);
  expect(isStoppedAfter(watchdog, 900)).toBe(false);
  watchdog.sawTrouble({ cause: 'outage' });
  expect([isStoppedAfter(watchdog, 900), isStoppedAfter(watchdog, 100)]).toEqual([false, true]);
  expect(watchdog.foundIdle).toBe(true);
});

it('stops an agent 15 seconds after its result, however much it goes on printing', () => {
  const watchdog = new Watchdog(1000);
  watchdog.sawResult();
  expect(isStoppedAfter(watchdog, 14_000)).toBe(false);
  watchdog.sawLife();
  watchdog.sawResult();
  expect([isStoppedAfter(watchdog, 1000), watchdog.foundIdle]).toEqual([true, false]);
});

it('lets a program that was refused a key once go on without the model', () => {
  const watchdog = new Watchdog(undefined);
  watchdog.sawTrouble({ cause: 'key-refused' });
  expect(isStoppedAfter(watchdog, 3_600_000)).toBe(false);
});
