import { describe, expect, it } from 'vitest';
import { sessionFinished } from '../../../test/support/facts.ts';
import { given } from '../../../test/support/story.ts';
import { isAtRest } from './due.ts';
import { unfinishedJobs } from './jobs.ts';

describe('jobs', () => {
  const jobs = ['a.sh', 'b.sh'].map((script) => ({ script, outputs: [] }));
  const waiting = (charter = {}) => given('execute data', charter).session('wait', { jobs });
  const queue = ({ state }) => state.jobs.map((job) => `${job.script} ${job.state}`);

  it('run one after another, and then the Assistant goes on at the same attempt', () => {
    expect(queue(waiting())).toEqual(['a.sh PENDING', 'b.sh PENDING']);
    const half = waiting().job().start();
    expect(queue(half)).toEqual(['a.sh COMPLETED', 'b.sh RUNNING']);
    expect(half.job().at).toBe('execute data #1');
  });

  it('that fail go back to the Assistant, cost their hours and use up no retry', () => {
    const failure = { state: 'FAILED', exit_code: 1, gpu_hours: 1.5 };
    const story = waiting({ bounds: { attempts: 1 } })
      .job(failure)
      .job(failure);
    expect(story.at).toBe('execute data #1');
    expect(story.state.spent.computeHours).toBe(3);
  });

  it('that had finished are not run again after an interruption, and no id is used twice', () => {
    const before = waiting().job();
    const after = before.interrupt('lost');
    expect(queue(after)).toEqual(['a.sh COMPLETED', 'b.sh PENDING']);
    expect(before.state.jobs.map(({ id }) => id)).not.toContain(after.state.jobs[1].id);
  });

  it('cannot finish twice', () => {
    const story = waiting().job();
    expect(() => story.job({ job: story.state.jobs[0].id })).toThrow('is not waiting');
  });

  it('wait for a human when one phase asks for them too often', () => {
    const story = given('execute data', { bounds: { waits: 2 } })
      .times(2, (story) => story.session('wait').job())
      .session('wait');
    expect(story.at).toBe('checkpoint help');
    expect(story.approve().at).toBe('job');
  });

  it('that are pending are dropped when the replication is cancelled', () => {
    expect(unfinishedJobs(waiting().start().cancel().state)).toEqual([]);
  });
});

describe('verification', () => {
  const repair = (story) => story.verify('not-run').sessions('done', 'approve');

  it.each([
    ['replicated', 'synthesis #1'],
    ['not-replicated', 'synthesis #1'],
    ['inconclusive', 'synthesis #1'],
    ['unsupported', 'synthesis #1'],
    ['not-run', 'execute reproduction #1'],
  ])('that finds a claim %s leads to %s', (verdict, then) => {
    expect(given('verification').verify(verdict).at).toBe(then);
  });

  it('runs again once the repair has been reviewed', () => {
    const repaired = given('verification').verify('not-run').session('done');
    expect(repaired.at).toBe('review reproduction #1');
    expect(repaired.session('approve').verify('replicated').at).toBe('synthesis #1');
  });

  it('puts a repair before a human who approves every phase', () => {
    const story = repair(given('verification', { involvement: 'every-phase' }));
    expect(story.at).toBe('checkpoint reproduction');
    expect(story.approve().at).toBe('verification');
    expect(story.reject().at).toBe('execute reproduction #2');
  });

  it("shows the review of a second repair only that repair's changes", () => {
    const { state } = repair(given('verification')).verify('not-run');
    expect(state.phaseBaseline).toEqual({ phase: 'reproduction', tree: state.tree });
  });

  it('goes to a human after two repairs, who may have what there is reported', () => {
    const story = given('verification').times(2, repair).verify('not-run');
    expect(story.at).toBe('checkpoint help');
    expect(story.state.checkpoint.reason).toMatch(/^After 2 repairs, .* cannot measure 1 claim\./);
    const ended = story.approve().sessions('done', 'reject').approve();
    expect(ended.state.commits.at(-1).message).toContain('Completed: INCONCLUSIVE');
  });

  it('allows repairs again in a revision round', () => {
    const story = given('verification').times(2, repair).verify('replicated');
    const revised = story.sessions('done', 'accept').reject().session('done', { phases: [] });
    expect(revised.verify('not-run').at).toBe('execute reproduction #3');
  });
});

describe('an interruption', () => {
  it.each(['stopped', 'lost', 'fault'])('(%s) has the same work scheduled afresh', (cause) => {
    const lastAttempt = given('execute data').sessions('failed', 'failed', 'failed');
    for (const story of [
      lastAttempt,
      given('execute data').session('wait'),
      given('verification'),
    ]) {
      const again = story.interrupt(cause);
      expect(again.at).toBe(story.at);
      expect(again.state.work).toMatchObject({ number: again.state.number, hold: null });
    }
  });

  it.each([
    ['fault', 3],
    ['lost', 25],
    ['budget', 3],
  ])('(%s) goes to a human when it comes %i times in a row', (cause, limit) => {
    const nearly = given('execute data').times(limit - 1, (story) => story.interrupt(cause));
    expect(nearly.at).toBe('execute data #1');
    expect(nearly.interrupt(cause).at).toBe('checkpoint help');
    expect(nearly.interrupt(cause).approve().interrupt(cause).at).toBe('execute data #1');
    expect(nearly.session('done').interrupt(cause).at).toBe('review data #1');
  });

  it('by a stop may come any number of times', () => {
    expect(given('plan').times(100, (story) => story.interrupt('stopped')).at).toBe('plan #1');
  });

  it('by a refused key pauses the work until the next run or resume', () => {
    const story = given('plan').interrupt('key-refused');
    expect(story.state.pause).toEqual({ by: 'lab', reason: 'Cause: key-refused.' });
    expect(isAtRest(story.state)).toBe(true);
    expect([story.run().at, story.resume().at]).toEqual(['plan #1', 'plan #1']);
  });

  it("by a refused key does not let a run lift a human's pause", () => {
    const story = given('plan').start().pause().interrupt('key-refused').run();
    expect(story.state.pause.by).toBe('human');
  });

  it('has the late result of the process that lost the work refused', () => {
    const running = given('plan').start();
    const retaken = running.interrupt('lost').start();
    expect(() => retaken.add(sessionFinished(running.state, 'done'))).toThrow('no longer held');
  });
});
