import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { Dispatcher } from './dispatcher.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const pass = (ms) => vi.advanceTimersByTimeAsync(ms);
const taking = (ms) => () => new Promise((resolve) => setTimeout(resolve, ms));

/** A dispatcher that notes each call as NAME@MILLISECONDS. */
function dispatch(react) {
  const start = Date.now();
  const seen = { calls: [], failures: [], idles: [] };
  const dispatcher = new Dispatcher(
    async (name) => {
      seen.calls.push(`${name}@${Date.now() - start}`);
      return react(name);
    },
    {
      failed: (name, error) => seen.failures.push(`${name}: ${error.message}`),
      idle: (failing) => seen.idles.push(failing),
    },
  );
  return { dispatcher, ...seen };
}

it('reacts once more, afterwards, to any number of wakings during a reaction', async () => {
  const { dispatcher, calls, idles } = dispatch(taking(100));
  for (const name of ['a', 'a', 'b', 'a']) dispatcher.wake(name);
  await pass(150);
  expect(idles).toEqual([]);
  await pass(1000);
  expect(calls).toEqual(['a@0', 'b@0', 'a@100']);
  expect(idles).toEqual([[]]);
});

it('lets a reaction wake its own name', async () => {
  const { dispatcher, calls } = dispatch((name) => {
    if (calls.length === 1) dispatcher.wake(name);
    return taking(100)();
  });
  dispatcher.wake('a');
  await pass(1000);
  expect(calls).toEqual(['a@0', 'a@100']);
});

it('runs sixteen reactions at a time', async () => {
  const { dispatcher, calls } = dispatch(taking(100));
  for (let name = 1; name <= 18; name++) dispatcher.wake(String(name));
  await pass(1000);
  expect(calls.slice(15)).toEqual(['16@0', '17@100', '18@100']);
});

it('calls again after the delay that a reaction asks for, unless a waking comes first', async () => {
  const { dispatcher, calls } = dispatch(() => (calls.length < 3 ? 1000 : undefined));
  dispatcher.wake('a');
  await pass(1200);
  dispatcher.wake('a');
  await pass(10_000);
  expect(calls).toEqual(['a@0', 'a@1000', 'a@1200']);
});

it('retries a failing name ever less often, up to a minute, and holds up no other', async () => {
  let broken = true;
  const { dispatcher, calls, failures, idles } = dispatch((name) => {
    if (name === 'a' && broken) throw new Error('Broken.');
  });
  dispatcher.wake('a');
  dispatcher.wake('b');
  await pass(130_000);
  expect(calls.slice(0, 5)).toEqual(['a@0', 'b@0', 'a@500', 'a@1500', 'a@3500']);
  expect(calls.slice(-2)).toEqual(['a@63500', 'a@123500']);
  expect(failures).toEqual(Array(9).fill('a: Broken.'));
  expect(idles.at(-1)).toEqual(['a']);

  broken = false;
  await pass(60_000);
  expect(idles.at(-1)).toEqual([]);
  expect(vi.getTimerCount()).toBe(0);
});

it('stops once running reactions end, and does not call a dropped waking handled', async () => {
  const { dispatcher, calls, idles } = dispatch(() => taking(100)().then(() => 50));
  dispatcher.wake('a');
  dispatcher.wake('a');
  const start = Date.now();
  const stopping = dispatcher.stop().then(() => Date.now() - start);
  await pass(120);
  expect(await stopping).toBe(100);
  expect(vi.getTimerCount()).toBe(0);
  expect({ calls, idles }).toEqual({ calls: ['a@0'], idles: [] });
});
