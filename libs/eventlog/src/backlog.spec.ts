import { expect, it } from 'vitest';
import { Backlog } from './backlog.ts';

it('counts events until a look at their history goes well, and names one that keeps failing', async () => {
  const backlog = new Backlog();
  backlog.heard('paper', 1);
  backlog.heard('other', 0);
  const fail = () =>
    backlog
      .during('paper', () => Promise.reject(new Error('It is damaged.')))
      .catch((error) => backlog.failed('paper', 0, error));
  expect([await fail(), await fail()]).toEqual([true, false]);
  expect(backlog.asFollower('audits')).toEqual({ name: 'audits', lag: 2, problem: null });
  await fail();
  expect(backlog.asFollower('audits').problem).toBe('It has set aside paper. It is damaged.');
  for (const name of ['paper', 'other']) await backlog.during(name, async () => undefined);
  expect(backlog.asFollower('audits')).toMatchObject({ lag: 0, problem: null });
});
