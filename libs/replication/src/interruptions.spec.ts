import { describe, expect, it } from 'vitest';
import { given } from '../../../test/support/story.ts';
import { warningDue } from './budget.ts';
import { outageOf } from './interruptions.ts';
import { statusOf } from './status.ts';
import * as facts from '../../../test/support/facts.ts';

const outage = (story, more = {}) => {
  const running = story.start();
  return running.only(facts.interrupted(running.state, 'outage', more));
};
const waitSeconds = (story) => outageOf(story.state)?.waitMs / 1000;

describe('an outage', () => {
  it('pauses, doubles its wait up to a quarter of an hour, and uses no attempt', () => {
    const waits = [];
    const story = given('execute data').times(10, (before) => {
      const after = outage(before);
      expect(statusOf(after.state)).toBe('paused');
      waits.push(waitSeconds(after));
      return after.resume();
    });
    expect(waits).toEqual([5, 10, 20, 40, 80, 160, 320, 640, 900, 900]);
    expect([story.at, statusOf(story.state)]).toEqual(['execute data #1', 'executing']);
  });

  it('waits as long as the API asks, within reason', () => {
    const asked = (retry_after_seconds) =>
      waitSeconds(outage(given('plan'), { retry_after_seconds }));
    expect([asked(1), asked(3600), asked(1e9)]).toEqual([5, 3600, 6 * 3600]);
  });

  it('goes to a human at its bound', () => {
    const twice = given('plan', { bounds: { outages: 3 } }).times(2, (story) =>
      story.interrupt('outage'),
    );
    expect(twice.at).toBe('plan #1');
    expect(twice.interrupt('outage').at).toBe('checkpoint help');
  });
});

describe("a lost session's files", () => {
  const running = given('execute data').start();
  const { start } = running.state.work.hold;
  const salvaged = { type: 'session.salvaged', data: { start, kept: 1, dropped: [] } };
  const lost = running.interrupt('lost');

  it('are unfinished work, from the tree before the first interruption until a session ends', () => {
    const story = lost.add(salvaged).interrupt('stopped', { kept: 2, dropped: [] });
    expect(story.state.unfinished).toMatchObject({
      since: running.state.tree,
      turn: { role: 'ra' },
    });
    expect(story.state.commits.slice(-2).map(({ message }) => message.split('\n')[0])).toEqual([
      '[ra] Phase 1 (data): INTERRUPTED, 1 file kept',
      '[ra] Phase 1 (data): INTERRUPTED, 2 files kept',
    ]);
    expect(story.session('done').state.unfinished).toBeNull();
  });

  it('may be committed after a later try that left nothing', () => {
    expect(lost.interrupt('key-refused').add(salvaged).state.unfinished).not.toBeNull();
  });

  it.each([
    ['if its runner had already looked at them', running.interrupt('stopped', { kept: 0 })],
    ['before the loss is recorded', running],
    ['twice', lost.add(salvaged)],
    ['once the turn has begun again', lost.start()],
    ['after the turn was taken again', lost.session('done')],
  ])('cannot be committed %s', (_, story) => {
    expect(() => story.add(salvaged)).toThrow('moved on');
  });
});

it('warns once at 80% of a budget, and again at 80% of a new total', () => {
  const below = given('plan').spend({ input_tokens: 799 });
  expect(warningDue(below.state)).toBeUndefined();
  const low = below.spend({ input_tokens: 1 });
  const warned = low.add(warningDue(low.state)).spend({ input_tokens: 100 });
  expect(warningDue(warned.state)).toBeUndefined();
  expect(warningDue(warned.budget({ tokens: 1100 }).state).data).toEqual({
    budget: 'tokens',
    used: 900,
    limit: 1100,
  });
});
