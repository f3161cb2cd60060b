import { describe, expect, it } from 'vitest';
import { claim } from '../../../test/support/facts.ts';
import { given } from '../../../test/support/story.ts';
import { claimChanges } from './frozen-claims.ts';

const LOOSENED = { claims: [claim({ tolerance: { rel: 0.5 } })] };
const MOVED = { claims: [claim({ key: 'logit.beta' })] };

describe('claims freeze', () => {
  it("at the plan's approval, with the human's edits, which are no deviation", () => {
    const story = given('checkpoint plan');
    expect(story.state.frozenIn).toBeNull();
    const { state } = story.approve(LOOSENED);
    expect(state).toMatchObject({ ...LOOSENED, frozenIn: state.tree, deviations: [] });
  });

  it('with the plan itself when there is no checkpoint', () => {
    const story = given('workplan', { involvement: 'autonomous' });
    expect(story.state).toMatchObject({ claims: [claim()], frozenIn: story.state.tree });
    expect(story.session('done', LOOSENED).at).toBe('checkpoint claims');
  });

  it('no sooner: a rejected plan may change them', () => {
    const story = given('checkpoint plan').reject().session('done', LOOSENED);
    expect(story.at).toBe('checkpoint plan');
    expect(story.state.claims).toEqual(LOOSENED.claims);
  });
});

describe('a change to a frozen claim', () => {
  it.each([
    { statement: 'The slope is negative' },
    { source: 'Table 3' },
    { expected: '-0.05' },
    { at_least: -1 },
    { at_most: 0 },
    { tolerance: { abs: 1 } },
    { unit: 'fraction' },
    { headline: false },
    { seeds: 3 },
    { evidence: 'jobs' },
    { id: 'renamed' },
  ])('such as %j waits for a human', (change) => {
    const story = given('review data').session('approve', { claims: [claim(change)] });
    expect(story.at).toBe('checkpoint claims');
    expect(story.state.claims).toEqual([claim()]);
  });

  it('waits for a human even when its session was invalid', () => {
    const story = given('review data').session('invalid', LOOSENED);
    expect(story.at).toBe('checkpoint claims');
    expect(story.reject().at).toBe('review data #2');
  });

  it('is a recorded deviation once approved', () => {
    const { state } = given('review data').session('approve', LOOSENED).approve();
    expect(state).toMatchObject({
      ...LOOSENED,
      frozenIn: state.tree,
      deviations: [{ actor: 'human:ada', changes: ['beta: tolerance nothing → {"rel":0.5}'] }],
    });
  });

  it('leaves no mark once rejected', () => {
    const before = given('review data');
    const { claims, frozenIn } = before.state;
    const { state } = before.session('approve', LOOSENED).reject();
    expect(state).toMatchObject({ claims, frozenIn, deviations: [] });
  });

  it("gives way to the human's own edit at the checkpoint", () => {
    const story = given('review data').session('approve', LOOSENED);
    expect(story.approve({ claims: [claim()] }).state).toMatchObject({
      claims: [claim()],
      deviations: [],
    });
  });

  it("does not take the place of the phase's own checkpoint", () => {
    const story = given('review data', { involvement: 'every-phase' }).session('approve', LOOSENED);
    expect([story.approve().at, story.reject().at]).toEqual(['checkpoint data', 'checkpoint data']);
  });

  it.each([
    ['synthesis', 'done'],
    ['peer-review', 'accept'],
  ])('during %s has the claims measured again', (step, outcome) => {
    const story = given(step).session(outcome, LOOSENED).approve();
    expect(story.at).toBe('verification');
    expect(story.state.verification).toBeNull();
  });

  it('by the human at a later checkpoint is a recorded deviation too', () => {
    const { state } = given('review data').session('ask-human').approve(LOOSENED);
    expect(state.deviations).toHaveLength(1);
  });

  it('cannot come with the final approval', () => {
    const story = given('checkpoint final');
    expect(() => story.approve(LOOSENED)).toThrow('edited after the claims were measured');
    expect(story.approve({ claims: [claim()] }).at).toBe('completed');
  });
});

describe("where a claim's value is found", () => {
  it('may be corrected at a review, on the record', () => {
    const story = given('review data').session('approve', MOVED);
    expect(story.at).toBe('execute fit #1');
    expect(story.state).toMatchObject({
      ...MOVED,
      deviations: [{ changes: ['beta: key "beta" → "logit.beta"'] }],
    });
  });

  it('needs a human at any other step', () => {
    expect(given('synthesis').session('done', MOVED).at).toBe('checkpoint claims');
  });
});

it('sees claims that were added or removed, and not their order', () => {
  const [a, b, c] = ['a', 'b', 'c'].map((id) => claim({ id }));
  expect(claimChanges([a, b], [b, a])).toEqual([]);
  expect(claimChanges([a, b], [b, c])).toEqual(['c: added', 'a: removed']);
});
