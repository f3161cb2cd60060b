import { expect, it } from 'vitest';
import { capture } from '../../../../test/support/slurm-captures.ts';
import { asRows, parseNotedRuns } from './noted-runs.ts';
import { parseAccounts, parseQueue } from './rows.ts';
import { sight } from './sighting.ts';

const HEADER = 'JobID|State|ExitCode|ElapsedRaw|AllocTRES\n';

/** `queue` has lines of "ID|STATE|ELAPSED|REASON". */
function seen(accounts, queue = '', { isFinal = false, ...asked } = {}) {
  const runs = parseAccounts(accounts.includes('|') ? HEADER + accounts : capture(accounts));
  const rows = parseQueue(queue, ['JobID', 'State', 'Elapsed', 'Reason']);
  return sight({ gpus: 0, partition: null, ...asked }, { queue: rows, runs, isFinal });
}

it('a new job is pending by the queue, and one that nobody knows is waited for, and then lost', () => {
  expect(seen('just-submitted', '2|PENDING|0:00|Priority')).toMatchObject({
    state: 'PENDING',
    reason: undefined,
    hasEnded: false,
  });
  expect(seen('unknown-id')).toBeUndefined();
  expect(seen('unknown-id', '', { isFinal: true })).toMatchObject({
    state: 'LOST',
    hasEnded: true,
  });
});

it('an ended job is charged for the GPUs that it held, once', () => {
  expect(seen('completed-gpu')).toMatchObject({ hasEnded: true, exitCode: 0, gpu_hours: 4 / 3600 });
});

it.each(['timeout', 'cancelled'])('a %s job has no exit code, though Slurm says 0:0', (name) => {
  expect(seen(name)).toMatchObject({ state: name.toUpperCase(), hasEnded: true, exitCode: null });
});

it('a requeued job goes on, and is charged for each run', () => {
  const between = seen('requeued-pending-duplicates', '6|PENDING|0:00|BeginTime');
  expect(between).toMatchObject({ state: 'PENDING', hasEnded: false, gpu_hours: 3 / 3600 });
  const again = seen('requeued-pending-duplicates', '6|RUNNING|0:02|None', { gpus: 1 });
  expect(again).toMatchObject({ runs: 2, gpus: 1, elapsed: 2, gpu_hours: 5 / 3600 });
  expect(seen('requeued-duplicates')).toMatchObject({ runs: 2, seconds: 9, gpu_hours: 9 / 3600 });
});

it.each(['NODE_FAIL', 'PREEMPTED'])(
  '%s is an end only if the queue has no more of the job',
  (state) => {
    const accounts = `5|${state}|0:0|60|gres/gpu=1`;
    expect(seen(accounts)).toMatchObject({ state, hasEnded: true });
    expect(seen(accounts, `5|${state}|1:00|None`)).toMatchObject({ state, hasEnded: true });
    expect(seen(accounts, '5|PENDING|0:00|None')).toMatchObject({
      state: 'PENDING',
      hasEnded: false,
    });
    expect(seen(accounts, '5|COMPLETED|0:01|None')).toBeUndefined();
  },
);

it('a state that it does not know means that the job goes on', () => {
  expect(seen('5|NAPPING|0:0|9|cpu=1', '5|NAPPING|0:09|None')).toMatchObject({
    state: 'NAPPING',
    hasEnded: false,
  });
  expect(seen('5|NAPPING|0:0|9|cpu=1')).toBeUndefined();
});

it('where the site does not account for GPUs, what was asked for is charged', () => {
  expect(seen('5|COMPLETED|0:0|1800|cpu=1', '', { gpus: 4 }).gpu_hours).toBe(2);
});

it('an array is running while any task is, and has failed if any has', () => {
  const queue =
    '23_0|RUNNING|0:12|None\n23_1|RUNNING|0:12|None\n23_[2-5%2]|PENDING|0:00|JobArrayTaskLimit';
  expect(seen('array-partial', queue)).toMatchObject({
    state: 'RUNNING',
    running: 2,
    seconds: 24,
    tasks: { PENDING: 4, RUNNING: 2 },
  });
  const finished = seen('array-finished', '', { tasks: 6 });
  expect(finished).toMatchObject({
    state: 'FAILED',
    exitCode: 1,
    tasks: { COMPLETED: 5, FAILED: 1 },
  });
  expect(finished.order.at(-1)).toBe(3);
  expect(seen('array-cancelled')).toMatchObject({
    hasEnded: true,
    runs: 2,
    tasks: { CANCELLED: 6 },
  });
});

it('an array has not ended while the accounts are stale, or lack a task', () => {
  expect(seen('array-stale-after-release', '9_0|COMPLETED|0:01|None')).toBeUndefined();
  expect(seen('array-finished', '', { tasks: 7 })).toBeUndefined();
  expect(seen('array-finished', '', { tasks: 7, isFinal: true })).toMatchObject({ state: 'LOST' });
});

it.each([
  ['exited 0', 30, 'COMPLETED'],
  ['exited 3', 30, 'FAILED'],
  ['stopped 143', 30, 'CANCELLED'],
  ['stopped 143', 590, 'TIMEOUT'],
  ['running', 30, 'NODE_FAIL'],
  ['running', 900, 'RUNNING'],
])('a note of "%s" after %i s of 10 minutes means %s', (how, seconds, state) => {
  const noted = parseNotedRuns(`job.0 5 1000 ${1000 + seconds} ${how}`);
  expect(asRows(noted, { gpus: 2, minutes: 10 }, 2000)).toMatchObject([
    { state, seconds, gpus: 2 },
  ]);
});
