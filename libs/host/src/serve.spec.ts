import { pino } from 'pino';
import { expect, it, vi } from 'vitest';
import { PATIENTLY } from '../../../test/support/bus.ts';
import { openWatchedLab } from '../../../test/support/watched-lab.ts';
import { serve } from './serve.ts';

/** Only the newest listener hears it, since the test runner may have its own. */
const send = (signal) => process.listeners(signal).at(-1)(signal);

async function servingEndlessWork(drainMinutes) {
  const { lab } = await openWatchedLab({
    settings: `[sessions]\ndrain_minutes = ${drainMinutes}\n`,
  });
  lab.workload.track(new Promise(() => undefined));
  const lines = [];
  const log = pino({}, { write: (line) => lines.push(JSON.parse(line).msg) });
  let ended;
  await new Promise((started) => (ended = serve([], { lab, log }, { drains: true, started })));
  return { lines, ended };
}

it('waits for its work at SIGTERM, but no longer than drain_minutes', async () => {
  const { ended } = await servingEndlessWork(0.01);
  const beganMs = performance.now();
  send('SIGTERM');
  await ended;
  expect(performance.now() - beganMs).toBeGreaterThan(500);
});

it('stops waiting at a second signal', async () => {
  const { lines, ended } = await servingEndlessWork(30);
  send('SIGTERM');
  await vi.waitFor(() => expect(lines).toEqual([expect.stringMatching(/^Draining/)]), PATIENTLY);
  send('SIGTERM');
  await expect(ended).resolves.toBeUndefined();
});

it('does not wait at SIGINT', async () => {
  const { lines, ended } = await servingEndlessWork(30);
  send('SIGINT');
  await ended;
  expect(lines).toEqual([]);
});
