import { describe, expect, it } from 'vitest';
import { sessionFinished, started } from '../../../test/support/facts.ts';
import { given } from '../../../test/support/story.ts';
import { isAtRest } from './due.ts';

it('is at rest only when it takes a human to go on', () => {
  const running = given('plan').start();
  const finished = running.only(sessionFinished(running.state, 'done'));
  const busy = [given('plan'), running, running.pause(), finished];
  const resting = [given('plan').pause(), given('checkpoint plan'), given('completed')];
  expect(busy.map(({ state }) => isAtRest(state))).toEqual([false, false, false, false]);
  expect(resting.map(({ state }) => isAtRest(state))).toEqual([true, true, true]);
});

it('lets one process start the scheduled work, and no other', () => {
  const story = given('plan');
  expect(() => story.start().add(started(story.state))).toThrow('cannot be started');
});

describe('pause', () => {
  it('holds scheduled work until resume, whatever is run meanwhile', () => {
    const paused = given('plan').pause().run();
    expect(() => paused.start()).toThrow('cannot be started');
    expect(paused.resume().session('done').at).toBe('checkpoint plan');
  });

  it('lets a running session finish, and schedules nothing after it', () => {
    const story = given('execute data').start().pause().session('done');
    expect(story.at).toBe('nothing');
    expect(story.resume().at).toBe('review data #1');
  });

  it('leaves a checkpoint open, and resume does not pass it', () => {
    const paused = given('checkpoint plan').pause();
    expect(paused.resume().at).toBe('checkpoint plan');
    expect(paused.approve().at).toBe('nothing');
    expect(paused.approve().resume().at).toBe('workplan #1');
  });

  it('and resume are each refused when there is nothing to do', () => {
    expect(() => given('plan').pause().pause()).toThrow('budworm is already paused.');
    expect(() => given('plan').resume()).toThrow('budworm is not paused.');
  });
});

describe('cancel', () => {
  it.each([
    ['scheduled', () => given('plan')],
    ['running', () => given('verification').start()],
    ['paused', () => given('plan').pause()],
    ['at a checkpoint', () => given('checkpoint final')],
  ])('abandons a replication that is %s', (_, story) => {
    expect(story().cancel('Wrong paper.').state).toMatchObject({
      end: { status: 'abandoned', reason: 'Wrong paper.' },
      ...{ work: null, checkpoint: null, pause: null },
    });
  });

  it('has the result of the running session refused', () => {
    const running = given('plan').start();
    const late = sessionFinished(running.state, 'done');
    expect(() => running.cancel().add(late)).toThrow('budworm is abandoned.');
  });
});

it.each(['run', 'pause', 'resume', 'cancel', 'comment', 'budget'])(
  '%s is refused once a replication has ended',
  (act) => {
    expect(() => given('completed')[act]()).toThrow('budworm is completed.');
  },
);

describe('a run of at most two sessions', () => {
  const limited = (place) => given(place).run(2);

  it('rests after the second, until the next run', () => {
    const story = limited('execute data').sessions('failed', 'done');
    expect(isAtRest(story.state)).toBe(true);
    expect(() => story.start()).toThrow('cannot be started');
    expect(story.run().sessions('approve', 'done', 'approve').at).toBe('verification');
  });

  it('does not count a session that was interrupted', () => {
    const story = limited('execute data').interrupt('fault').sessions('done', 'approve');
    expect(story.at).toBe('execute fit #1');
  });

  it('still runs the jobs or the verification that follow', () => {
    expect(limited('execute data').sessions('failed', 'wait').job().at).toBe('execute data #2');
    const verified = limited('execute fit').sessions('done', 'approve').verify('replicated');
    expect(isAtRest(verified.state)).toBe(true);
  });

  it('keeps its limit across an approval, in a lab that goes on by itself', () => {
    const story = limited('plan').sessions('invalid', 'done').approve();
    expect(isAtRest(story.state)).toBe(true);
    expect(story.run().sessions('done', 'done', 'approve').at).toBe('execute fit #1');
  });
});
