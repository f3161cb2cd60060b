import { describe, expect, it } from 'vitest';
import { claim } from '../../../test/support/facts.ts';
import { given } from '../../../test/support/story.ts';

const EVERY_PHASE = { involvement: 'every-phase' };

it.each([
  ['checkpoints-only', ['plan', 'final']],
  ['every-phase', ['plan', 'data', 'fit', 'final']],
  ['autonomous', []],
])('with involvement %s, work that goes well stops at %j', (involvement, checkpoints) => {
  const { commits } = given('completed', { involvement }).state;
  const opened = commits.flatMap(
    ({ message }) => /Checkpoint (\S+): OPEN/.exec(message)?.[1] ?? [],
  );
  expect(opened).toEqual(checkpoints);
});

describe('each decision at each checkpoint', () => {
  const OPEN = {
    plan: () => given('checkpoint plan'),
    data: () => given('checkpoint data', EVERY_PHASE),
    fit: () => given('checkpoint fit', EVERY_PHASE),
    final: () => given('checkpoint final'),
    claims: () => given('review data').session('approve', { claims: [claim({ seeds: 5 })] }),
    budget: () =>
      given('execute data').spend({ input_tokens: 1000 }).session('done').budget({ tokens: 2000 }),
    help: () => given('review data').session('ask-human'),
  };

  it.each([
    ['plan', 'workplan #1', 'plan #2'],
    ['data', 'execute fit #1', 'execute data #2'],
    ['fit', 'verification', 'execute fit #2'],
    ['final', 'completed', 'workplan #2'],
    ['claims', 'execute fit #1', 'execute fit #1'],
    ['budget', 'review data #1', 'verification'],
    ['help', 'review data #2', 'abandoned'],
  ])('given %s, approval leads to %s and rejection to %s', (id, ifApproved, ifRejected) => {
    const story = OPEN[id]();
    expect(story.at).toBe(`checkpoint ${id}`);
    expect(story.approve().at).toBe(ifApproved);
    expect(story.reject().at).toBe(ifRejected);
  });
});

it("keeps the human's messages and comments for the agents", () => {
  const story = given('checkpoint plan').reject('Add Table 3.').comment('See the erratum.');
  const { decisions, comments } = story.session('done').approve({ message: 'Good.' }).state;
  expect([...decisions, ...comments]).toMatchObject([
    { actor: 'human:ada', about: 'rejected plan', text: 'Add Table 3.' },
    { actor: 'human:ada', about: 'approved plan', text: 'Good.' },
    { about: 'comments/note.md', text: 'See the erratum.' },
  ]);
});

it('lets a second plan leave the claims as they were', () => {
  const story = given('checkpoint plan').reject().session('done', { claims: undefined });
  expect(story.at).toBe('checkpoint plan');
  expect(story.state.claims).toEqual([claim()]);
});

it('no longer counts a rejected phase as completed, and reviews it again', () => {
  const story = given('checkpoint fit', EVERY_PHASE).reject();
  expect(story.state.completedPhases).toEqual(['tactical_workplan', 'data']);
  expect(story.sessions('done', 'approve').at).toBe('checkpoint fit');
});

it("asks the Advisor's question even of a human who wanted no checkpoints", () => {
  const story = given('execute data', { involvement: 'autonomous' })
    .session('escalate')
    .session('ask-human', { summary: 'Which table is right?' });
  expect(story.state.checkpoint.reason).toBe('The Advisor asks: Which table is right?');
  expect(story.approve().at).toBe('escalation data #2');
  expect(story.reject('Neither.').state.end).toEqual({ status: 'abandoned', reason: 'Neither.' });
});

describe('a revision round', () => {
  it('voids the verdicts and the peer review, and keeps the claims frozen', () => {
    const before = given('checkpoint final');
    const { frozenIn } = before.state;
    const voided = { verification: null, peerReview: null };
    expect(before.reject().state).toMatchObject({ round: 2, ...voided, frozenIn });
  });

  it('is measured, reported and reviewed afresh', () => {
    const story = given('checkpoint final')
      .reject()
      .session('done', { phases: [{ id: 'seeds', title: 'More seeds' }] })
      .sessions('done', 'approve')
      .verify('not-replicated')
      .sessions('done', 'accept');
    expect(story.at).toBe('checkpoint final');
    expect(story.state.completedPhases).toEqual(['tactical_workplan', 'data', 'fit', 'seeds']);
    expect(story.state.verification.result).toBe('not-replicated');
  });

  it('with no phases goes straight to verification', () => {
    expect(given('checkpoint final').reject().session('done', { phases: [] }).at).toBe(
      'verification',
    );
  });
});

describe('a decision is refused', () => {
  it('on another checkpoint, and names the open one', () => {
    expect(() => given('checkpoint plan').approve({ checkpoint: 'final' })).toThrow(
      expect.objectContaining({ code: 'wrong-state', remedy: 'Use --phase plan.' }),
    );
  });

  it('when no checkpoint is open', () => {
    expect(() => given('plan').approve({ checkpoint: 'plan', opened: 1 })).toThrow(
      'nor is any other',
    );
  });

  it('when it was made on an earlier opening of the same checkpoint', () => {
    const first = given('checkpoint plan');
    const { opened } = first.state.checkpoint;
    expect(() => first.reject().session('done').approve({ opened })).toThrow('opened again');
  });
});
