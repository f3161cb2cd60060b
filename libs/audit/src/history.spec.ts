import { expect, it } from 'vitest';
import { dueRun, evolveAudit, NO_AUDITS } from './history.ts';

const HOUR = 3_600_000;

function life() {
  let [history, number] = [NO_AUDITS, 0];
  const add = (type, data = {}, timeMs = 0, isSigned = true) =>
    (history = evolveAudit(history, {
      type: `audit.${type}`,
      data,
      number: ++number,
      timeMs,
      isSigned,
    }));
  add('requested');
  return {
    add,
    due: () => dueRun(history),
    /** Runs what is due, when it is or at that time, and gives the hour. */
    run(verdict, timeMs = dueRun(history).atMs) {
      add('started', { reason: dueRun(history).reason });
      add('finished', { start: number, verdict }, timeMs);
      return timeMs / HOUR;
    },
  };
}

it('an inconclusive audit is tried again over 7 days, and then left', () => {
  const { due, run } = life();
  const hours = [];
  while (due()) hours.push(run('inconclusive'));
  expect(hours).toEqual([0, 1, 6, 24, 72, 168]);
});

it('retests that were missed are not made up for, and a verdict ends them', () => {
  const { due, run } = life();
  run('inconclusive');
  run('inconclusive', 30 * HOUR);
  expect([run('partial'), due()]).toEqual([72, undefined]);
});

it('a schedule counts from the last run, and a new request comes first', () => {
  const { add, due, run } = life();
  add('scheduled', { every_seconds: 7200 });
  expect([run('full'), run('full'), run('inconclusive'), run('full')]).toEqual([0, 2, 4, 5]);
  add('requested');
  expect(due()).toMatchObject({ reason: 'request', atMs: 0 });
});

it('a verdict counts only from the holder of the run, and only if an auditor signed it', () => {
  const { add, due } = life();
  add('started', { reason: 'request' });
  expect(add('finished', { start: 2, verdict: 'full' }, 0, false).runs).toEqual([]);
  expect(add('interrupted', { start: 2, cause: 'lost' }).losses).toBe(1);
  expect(add('finished', { start: 2, verdict: 'full' }).runs).toEqual([]);
  expect(due().reason).toBe('request');
});

it('a request that comes during a run is not answered by it', () => {
  const { add, due } = life();
  add('started', { reason: 'request' });
  add('requested');
  add('finished', { start: 2, verdict: 'full' });
  expect(due().request.number).toBe(3);
});
