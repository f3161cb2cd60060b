import { expect, it } from 'vitest';
import { DIGEST } from '../../../test/support/facts.ts';
import { given } from '../../../test/support/story.ts';
import { postponement } from './compute-budget.ts';
import { isAtRest, startable } from './due.ts';
import { isOver, withRunningTime } from './jobs.ts';

const jobs = ['a.sh', 'b.sh'].map((script) => ({ script, outputs: [] }));
const waiting = () => given('execute data').session('wait', { jobs });
const tell = (story, type, index, data) =>
  story.add({ type, data: { job: story.state.jobs.at(index).id, ...data } });

const accepted = (story = waiting()) =>
  story.add({
    type: 'jobs.accepted',
    data: { work: story.state.work.number, key: 'k', tree: DIGEST, folder: '/', scratch: '/' },
  });
const submitted = (story, index, slurm_id) =>
  tell(story, 'job.submitted', index, {
    slurm_id,
    cluster: 'c',
    name: 'n',
    folder: '/',
    partition: null,
    gpus: 2,
    minutes: 120,
  });
const running = (story, index, gpu_hours) =>
  tell(story, 'job.changed', index, {
    state: 'RUNNING',
    partition: 'gpu',
    running: 1,
    gpus: 2,
    runs: 1,
    seconds: 0,
    gpu_hours,
  });
const finished = (story, index, gpu_hours) =>
  tell(story, 'job.finished', index, {
    ...{ start: story.state.jobs.at(index).batch.number, state: 'COMPLETED', exit_code: 0 },
    ...{ seconds: 1, gpu_hours, log_tail: '', missing: [] },
  });
const onCluster = () => submitted(submitted(accepted(), 0, '71'), 1, '72');

it('the Assistant is woken when the last job has ended, in whatever order and at whatever cost', () => {
  const half = finished(onCluster(), 1, 50);
  expect([half.at, startable(half.state), isAtRest(half.state)]).toEqual(['job', undefined, false]);
  expect(finished(half, 0, 1).at).toBe('execute data #1');
});

it('what a job has used is charged as it is heard of, and only once', () => {
  const story = running(running(onCluster(), 0, 1), 0, 3);
  expect(story.state.spent.computeHours).toBe(3);
  expect(finished(story, 0, 4).state.spent.computeHours).toBe(4);
});

it('running time is derived, up to the time limit', () => {
  const { state } = running(onCluster(), 0, 1);
  const usedAfter = (hours) => withRunningTime(state, () => hours * 3600).spent.computeHours;
  expect([-1, 0.5, 100].map(usedAfter)).toEqual([1, 2, 5]);
});

it('a second watcher, or the auditor, cannot do again what has been done', () => {
  const story = onCluster();
  expect(() => accepted(story)).toThrow('cannot be started');
  expect(() => story.start()).toThrow('cannot be started');
  expect(() => submitted(story, 0, '73')).toThrow('not waiting');
  expect(() => running(accepted(), 0, 1)).toThrow('not waiting');
  expect(() => finished(finished(story, 0, 1), 0, 1)).toThrow('no longer held');
  expect(() => accepted(waiting().start())).toThrow('cannot be started');
});

it('an id that Slurm has reused gets a label of its own', () => {
  const { state } = submitted(submitted(accepted(), 0, '71'), 1, '71');
  expect(state.jobs.map(({ label }) => label)).toEqual(['71', `71-${state.jobs[1].id}`]);
});

it('a cancelled replication is not over until its jobs are stopped and charged', () => {
  const cancelled = onCluster().cancel();
  expect([isOver(cancelled.state), isAtRest(cancelled.state)]).toEqual([false, false]);
  const { state, at } = finished(finished(cancelled, 0, 1), 1, 2);
  expect([at, isOver(state), state.spent.computeHours]).toEqual(['abandoned', true, 3]);
});

it('a stall is logged once, uses no attempt, and lets a human ask for another try', () => {
  const stall = { type: 'jobs.stalled', data: { problem: 'Down.', remedy: 'Wait.' } };
  const story = onCluster().add(stall);
  expect(() => story.add(stall)).toThrow('no news');
  expect(story.resume().state.stall.retried).toBe(story.state.number + 1);
  expect(story.add({ type: 'jobs.recovered', data: {} }).state).toMatchObject({
    stall: null,
    loops: onCluster().state.loops,
  });
});

it('jobs that together could use more than is left open the checkpoint, until there is room', () => {
  const each = (minutes) =>
    jobs.map(({ script }) => ({ script, gpus: 3, tasks: 1, minutes, isOwnLimit: true }));
  const story = waiting();
  expect(postponement(story.state, each(100))).toBeUndefined();
  const open = story.add(postponement(story.state, each(101)));
  expect([open.at, open.state.jobs]).toEqual(['checkpoint budget', []]);
  expect(() => open.budget({ compute_hours: 10.09 }).approve()).toThrow('budget of 10.1 would do');
  expect(open.budget({ compute_hours: 10.1 }).approve().state.jobs).toMatchObject(jobs);
  expect(open.reject().at).toBe('verification');
});
