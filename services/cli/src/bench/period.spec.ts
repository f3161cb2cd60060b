import { expect, it } from 'vitest';
import { periodAsOf } from '../moments.ts';
import { within } from './period.ts';

const runs = [20, 1, 10, 5].map((day) => ({
  day,
  updatedMs: new Date(2026, 2, day, 12).getTime(),
}));

it.each([
  ['2026-03-05', '2026-03-10', [5, 10]],
  ['2026-03-05 11:00', '2026-03-19', [1, 5, 10]],
  ['2026-03-07', undefined, [5, 10, 20]],
  ['2026-01-01', '2026-03-05', [1, 5]],
  [undefined, '2026-02-01', []],
])('from %s to %s are the runs of the days %j', (from, to, days) => {
  expect(within(runs, periodAsOf(from, to)).map(({ day }) => day)).toEqual(days);
});

it.each(['03/04/2026', '2026-02-30', '2026-13-01', '2026-03-01 25:00', ''])(
  '%j is no date',
  (typed) => {
    expect(() => periodAsOf(typed, undefined)).toThrow('is not a time');
  },
);
