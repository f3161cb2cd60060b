import { describe, expect, it } from 'vitest';
import * as facts from '../../../test/support/facts.ts';
import { given, Story } from '../../../test/support/story.ts';
import { due } from './due.ts';

const INITIALIZED = { type: 'replication.initialized', data: facts.charter() };
const fact = (type, data = {}) => ({ type, data });

function expectIgnored({ state }, after, reason) {
  const number = state.number + 1;
  const ignored = [{ number, reason: expect.stringContaining(reason) }];
  expect(after.state).toEqual({ ...state, number, ignored });
}

it('refuses a history that does not begin with a signed initialization', () => {
  const empty = new Story(undefined);
  const damaged = expect.objectContaining({ code: 'damaged-log' });
  expect(() => empty.slipIn(INITIALIZED)).toThrow(damaged);
  expect(() => empty.slipIn(fact('replication.paused'), 'human')).toThrow(damaged);
});

describe('is noted and changes nothing else:', () => {
  const budgets = { tokens: 1e9, compute_hours: 1e9, cost_usd: null };

  it.each([
    ['an approval', facts.approved],
    ['a rejection', facts.rejected],
    ['a new budget', () => fact('budget.changed', { budgets })],
    ['a pause', () => fact('replication.paused')],
    ['a resumption', () => fact('replication.resumed')],
    ['a cancellation', () => fact('replication.cancelled')],
  ])('%s that no human signed', (_, factFor) => {
    const story = given('checkpoint plan').pause();
    for (const role of [undefined, 'auditor']) {
      expectIgnored(story, story.slipIn(factFor(story.state), role), 'enrolled human key');
    }
  });

  it('a verdict that no auditor signed', () => {
    const story = given('verification').start();
    const verdict = facts.verificationFinished(story.state, 'replicated');
    for (const role of [undefined, 'human']) {
      expectIgnored(story, story.slipIn(verdict, role), 'enrolled auditor key');
    }
  });

  it('a second initialization', () => {
    const story = given('plan');
    expectIgnored(story, story.slipIn(INITIALIZED, 'human'), 'already a replication');
  });

  it.each([
    fact('session.scheduled', { role: 'advisor', step: 'workplan', phase: null, attempt: 1 }),
    fact('verification.scheduled', { tree: facts.DIGEST }),
    fact('checkpoint.opened', { checkpoint: 'final', reason: '' }),
    fact('replication.completed', { result: 'replicated' }),
    fact('replication.abandoned', { reason: '' }),
  ])('$type in place of the checkpoint that is due', (forged) => {
    const running = given('plan').start();
    const story = running.only(facts.sessionFinished(running.state, 'done'));
    expectIgnored(story, story.slipIn(forged), 'is not due');
  });

  it('jobs other than those that were asked for', () => {
    const running = given('execute data').start();
    const story = running.only(facts.sessionFinished(running.state, 'wait'));
    const { type, data } = due(story.state);
    for (const jobs of [[], [{ ...data.jobs[0], script: 'other.sh' }]]) {
      expectIgnored(story, story.slipIn(fact(type, { ...data, jobs })), 'is not due');
    }
  });

  it('a completion with a result that was not measured', () => {
    const open = given('verification').verify('not-replicated').sessions('done', 'accept');
    const story = open.only(facts.approved(open.state));
    const forged = fact('replication.completed', { result: 'replicated' });
    expectIgnored(story, story.slipIn(forged), 'is not due');
  });
});

it('takes a due event that another release worded differently', () => {
  const running = given('plan').start();
  const story = running.only(facts.sessionFinished(running.state, 'done'));
  const opened = fact('checkpoint.opened', { checkpoint: 'plan', reason: 'Other words.' });
  expect(story.slipIn(opened).at).toBe('checkpoint plan');
});
