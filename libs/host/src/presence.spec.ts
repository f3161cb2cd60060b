import { LEASE_TTL_MS } from '@replab/eventlog';
import { expect, it, onTestFinished, vi } from 'vitest';
import { Presence } from './presence.ts';

it("clears up again once an earlier life's lease has run out, until that has worked", async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const times = [];
  const began = Date.now();
  await new Presence().clearUp(async () => {
    if (times.push(Date.now() - began) === 2) throw new Error('The server is away.');
  });
  await vi.advanceTimersByTimeAsync(10 * LEASE_TTL_MS);
  expect(times).toEqual([0, 35_000, 70_000]);
});
