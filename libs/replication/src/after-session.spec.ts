import { STEPS } from '@replab/contracts';
import { describe, expect, it } from 'vitest';
import { given } from '../../../test/support/story.ts';

const phases = (...ids) => ({ phases: ids.map((id) => ({ id, title: id })) });
const escalated = (charter = {}) => given('execute data', charter).session('escalate');

describe('each outcome of each step', () => {
  const TRANSITIONS = [
    ['plan', 'done', 'checkpoint plan'],
    ['plan', 'invalid', 'plan #2'],
    ['workplan', 'done', 'execute data #1'],
    ['workplan', 'invalid', 'workplan #2'],
    ['execute data', 'done', 'review data #1'],
    ['execute data', 'failed', 'execute data #2'],
    ['execute data', 'escalate', 'escalation data #1'],
    ['execute data', 'wait', 'job'],
    ['execute data', 'invalid', 'execute data #2'],
    ['review data', 'approve', 'execute fit #1'],
    ['review fit', 'approve', 'verification'],
    ['review data', 'revise', 'execute data #2'],
    ['review data', 'ask-human', 'checkpoint help'],
    ['review data', 'invalid', 'review data #2'],
    ['escalation data', 'retry', 'execute data #2'],
    ['escalation data', 'replan', 'workplan #2'],
    ['escalation data', 'ask-human', 'checkpoint help'],
    ['escalation data', 'abandon', 'abandoned'],
    ['escalation data', 'invalid', 'escalation data #2'],
    ['synthesis', 'done', 'peer-review #1'],
    ['synthesis', 'invalid', 'synthesis #2'],
    ['peer-review', 'accept', 'checkpoint final'],
    ['peer-review', 'major-revisions', 'checkpoint final'],
    ['peer-review', 'reject', 'checkpoint final'],
    ['peer-review', 'invalid', 'peer-review #2'],
  ];

  it.each(TRANSITIONS)('given %s, when it ends in %s, then comes %s', (place, outcome, then) => {
    const story = place === 'escalation data' ? escalated() : given(place);
    expect(story.session(outcome).at).toBe(then);
  });

  it('is in that table', () => {
    const listed = TRANSITIONS.map(([place, outcome]) => `${place.split(' ')[0]} ${outcome}`);
    const possible = Object.entries(STEPS).flatMap(([step, { outcomes }]) =>
      [...outcomes, 'invalid'].map((outcome) => `${step} ${outcome}`),
    );
    expect(new Set(listed)).toEqual(new Set(possible));
  });
});

it('gives each step to its role, and records every session', () => {
  const { sessions } = given('completed').state;
  expect(sessions.map(({ role, step, outcome }) => `${role} ${step} ${outcome}`)).toEqual([
    'advisor plan done',
    'advisor workplan done',
    'ra execute done',
    'advisor review approve',
    'ra execute done',
    'advisor review approve',
    'advisor synthesis done',
    'reviewer peer-review accept',
  ]);
});

it("records the Reviewer's verdict and grade, which do not alter the measured result", () => {
  const story = given('peer-review').session('reject', { grade: 'F' }).approve();
  expect(story.state.peerReview).toEqual({ verdict: 'reject', grade: 'F' });
  expect(story.state.commits.at(-1).message).toMatch(/^\[lab\] Completed: REPLICATED\n/);
});

describe('retries', () => {
  it('send a phase to the Advisor after a first attempt and three retries', () => {
    const story = given('execute data').sessions('failed', 'failed', 'failed');
    expect(story.at).toBe('execute data #4');
    expect(story.session('failed').at).toBe('escalation data #1');
  });

  it('are used up alike by failures, invalid sessions and revisions', () => {
    const story = given('execute data').sessions('failed', 'invalid', 'done', 'revise', 'done');
    expect(story.session('revise').at).toBe('escalation data #1');
  });

  it("are not used up by the Advisor's invalid reviews", () => {
    const story = given('review data').sessions('invalid', 'invalid', 'invalid', 'revise');
    expect(story.at).toBe('execute data #2');
  });

  it('start again in the next phase', () => {
    const story = given('execute data').sessions('failed', 'failed', 'failed', 'done', 'approve');
    expect(story.sessions('failed', 'failed', 'failed').at).toBe('execute fit #4');
  });

  it('start again when the Advisor says retry', () => {
    const story = given('execute data').sessions('failed', 'failed', 'failed', 'failed', 'retry');
    expect(story.sessions('failed', 'failed', 'failed').at).toBe('execute data #8');
  });

  it('of another step end with a human after four invalid sessions in a row', () => {
    const story = given('synthesis').times(4, (story) => story.session('invalid'));
    expect(story.at).toBe('checkpoint help');
    expect(story.state.checkpoint.reason).toContain('4 times in a row');
    expect(story.approve().session('invalid').at).toBe('synthesis #6');
  });

  it('of another step start again after a valid session', () => {
    const story = given('synthesis').sessions('invalid', 'invalid', 'invalid', 'done', 'invalid');
    expect(story.at).toBe('peer-review #2');
  });
});

describe('escalation', () => {
  it('goes to a human first when a phase is stuck a fourth time', () => {
    const third = escalated().times(2, (story) => story.sessions('retry', 'escalate'));
    expect(third.at).toBe('escalation data #3');
    const fourth = third.sessions('retry', 'escalate');
    expect(fourth.at).toBe('checkpoint help');
    expect(fourth.approve().at).toBe('escalation data #4');
  });

  it('goes to a human first when the Advisor replans a fourth time', () => {
    const third = escalated().times(3, (story) => story.sessions('replan', 'done', 'escalate'));
    const fourth = third.session('replan');
    expect(fourth.at).toBe('checkpoint help');
    expect(fourth.approve().at).toBe('workplan #5');
  });

  it('keeps finished phases through a replan, unless the new workplan lists them', () => {
    const story = given('execute fit').sessions('escalate', 'replan');
    const onward = story.session('done', phases('simpler-fit'));
    expect(onward.at).toBe('execute simpler-fit #1');
    expect(onward.state.completedPhases).toEqual(['tactical_workplan', 'data']);
    expect(story.session('done').state.completedPhases).toEqual(['tactical_workplan']);
  });

  it("ends with the Advisor's reason when the Advisor gives up", () => {
    const { end } = escalated().session('abandon', { summary: 'The data are gone.' }).state;
    expect(end).toEqual({ status: 'abandoned', reason: 'The Advisor gave up: The data are gone.' });
  });
});

it('shows a review every change since its phase began, whatever attempts came between', () => {
  const story = given('execute fit');
  const { phaseBaseline } = story.sessions('failed', 'done', 'revise', 'done').state;
  expect(phaseBaseline).toEqual({ phase: 'fit', tree: story.state.tree });
});

describe('a session cannot end', () => {
  it.each([
    ["with another step's outcome", 'execute data', 'approve', {}],
    ['a first plan with no claims', 'plan', 'done', { claims: undefined }],
    ['a wait with no jobs', 'execute data', 'wait', { jobs: [] }],
    ['a workplan that lists a phase twice', 'workplan', 'done', phases('a', 'b', 'a')],
    ["a workplan with a checkpoint's name for a phase", 'workplan', 'done', phases('final')],
  ])('%s', (_, place, outcome, overrides) => {
    expect(() => given(place).session(outcome, overrides)).toThrow('no way to end');
  });
});
