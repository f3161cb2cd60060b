import { describe, expect, it } from 'vitest';
import { metered } from '../../../test/support/facts.ts';
import { given } from '../../../test/support/story.ts';

/** The budgets are 1,000 tokens and 10 GPU-hours. */
const spentAt = (place) => given(place).spend({ output_tokens: 1000 }).interrupt('budget');

describe('spending', () => {
  it('counts input, cache writes and output, and keeps cache reads apart', () => {
    const usage = { input_tokens: 1, cache_write_tokens: 20, output_tokens: 300, cost_usd: 0.25 };
    const story = given('plan').times(2, (story) =>
      story.spend({ ...usage, cache_read_tokens: 4000 }),
    );
    const { spent, sessions } = story.session('done').state;
    expect(spent).toMatchObject({
      tokens: 642,
      cacheReadTokens: 8000,
      costUsd: 0.5,
      computeHours: 0,
    });
    expect(sessions[0].tokens).toBe(642);
  });

  it('outlasts its session, and counts even when it is reported late', () => {
    const running = given('plan').spend({ input_tokens: 5 });
    const late = metered(running.state.work.hold.start, { input_tokens: 7 });
    const { spent, work } = running.interrupt('lost').start().add(late).state;
    expect([spent.tokens, work.hold.tokens]).toEqual([12, 0]);
    expect(running.cancel().add(late).state.spent.tokens).toBe(12);
  });
});

describe('the budget checkpoint', () => {
  it('opens before the next session once the tokens are spent, and not a token sooner', () => {
    const after = (input_tokens) => given('execute data').spend({ input_tokens }).session('done');
    expect(after(999).at).toBe('review data #1');
    expect(after(1000).state.checkpoint).toMatchObject({
      id: 'budget',
      reason: 'The token budget is spent: 1,000 of 1,000.',
    });
  });

  it('opens when the money is spent, even with no other checkpoints', () => {
    const story = given('plan', { involvement: 'autonomous', budgets: { cost_usd: 40 } });
    const { checkpoint } = story.spend({ cost_usd: 40.5 }).session('done').state;
    expect(checkpoint.reason).toBe('The cost budget is spent: $40.50 of $40.00.');
  });

  it('opens before the next job once the GPU-hours are spent, and bars no session', () => {
    const story = given('execute data').session('wait').job({ gpu_hours: 10 });
    expect(story.at).toBe('execute data #1');
    expect(story.session('wait').at).toBe('checkpoint budget');
    expect(story.session('wait').budget({ compute_hours: 11 }).approve().at).toBe('job');
  });

  it('opens between two jobs that were asked for together', () => {
    const jobs = ['a.sh', 'b.sh'].map((script) => ({ script, outputs: [] }));
    const story = given('execute data').session('wait', { jobs }).job({ gpu_hours: 12 });
    expect(story.at).toBe('checkpoint budget');
    expect(story.budget({ compute_hours: 20 }).approve().state.jobs).toMatchObject([
      { script: 'a.sh', state: 'COMPLETED' },
      { script: 'b.sh', state: 'PENDING' },
    ]);
  });

  it('does not bar jobs that use no GPU when there is no GPU budget', () => {
    const story = given('execute data', { budgets: { compute_hours: 0 } }).session('wait');
    expect(story.job({ gpu_hours: 0 }).session('wait').at).toBe('job');
  });

  it('does not bar verification or the final checkpoint, which need no model', () => {
    const spending = (place) => given(place).spend({ input_tokens: 1000 });
    expect(spending('review fit').session('approve').at).toBe('verification');
    expect(spending('peer-review').session('accept').approve().at).toBe('completed');
  });

  it('takes an approval only once the budget is raised, and costs no attempt', () => {
    const story = spentAt('execute data');
    expect(() => story.approve()).toThrow('The token budget is spent');
    const raised = story.budget({ tokens: 1001 });
    expect(raised.at).toBe('checkpoint budget');
    expect(raised.approve().at).toBe('execute data #1');
  });
});

describe('rejecting the budget checkpoint', () => {
  const closing = () => spentAt('execute data').reject().verify('not-run');

  it('has what there is measured and reported, with no repairs', () => {
    expect(closing().at).toBe('synthesis #1');
    expect(closing().sessions('done', 'reject').approve().at).toBe('completed');
  });

  it('goes on with a report that was already under way', () => {
    expect(spentAt('peer-review').reject().at).toBe('peer-review #1');
  });

  it('grants a fifth more for the report, and then no more', () => {
    const after = (input_tokens) => closing().spend({ input_tokens }).session('done');
    expect(after(199).at).toBe('peer-review #1');
    expect(after(200).at).toBe('checkpoint budget');
    expect(after(200).reject().at).toBe('abandoned');
    expect(after(200).budget({ tokens: 2000 }).approve().at).toBe('peer-review #1');
  });

  it('keeps that grant when another budget is raised', () => {
    expect(closing().budget({ compute_hours: 99 }).session('done').at).toBe('peer-review #1');
  });

  it('does not stretch the grant to a revision round', () => {
    expect(closing().sessions('done', 'reject').reject().at).toBe('checkpoint budget');
  });

  it('abandons a replication that has no approved plan to report on', () => {
    expect(spentAt('plan').reject().state.end).toEqual({
      status: 'abandoned',
      reason: 'The budget ran out before there was an approved plan.',
    });
  });
});
