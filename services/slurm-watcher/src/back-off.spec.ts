import { expect, it, onTestFinished, vi } from 'vitest';
import { BackOff } from './back-off.ts';

it('tries after 1, 2, 4, 8 and then every 16 polls, and at once after a success', () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const backOff = new BackOff(60_000);
  const tries = [];
  for (let poll = 0; poll < 50; poll++, vi.advanceTimersByTime(60_000)) {
    if (!backOff.isWaiting) tries.push(poll);
    backOff.failed();
  }
  expect(tries).toEqual([0, 1, 3, 7, 15, 31, 47]);
  backOff.succeeded();
  expect(backOff.isWaiting).toBe(false);
});
