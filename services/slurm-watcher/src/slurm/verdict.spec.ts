import { expect, it } from 'vitest';
import { capture } from '../../../../test/support/slurm-captures.ts';
import { judge } from './verdict.ts';

const TIMED_OUT =
  'sbatch: error: Batch job submission failed: Socket timed out on send/recv operation';
const verdictOn = (sections, name = 'completed') =>
  judge(
    new Map(
      Object.entries({ try: '1 0', queue: '', ...sections }).filter(
        ([, text]) => text !== undefined,
      ),
    ),
    name,
  );

it('a job that Slurm turns down is rejected, in its words', () => {
  const stderr = capture('sbatch-bad-partition', 'stderr');
  expect(verdictOn({ status: 'sbatch 1', stderr })).toEqual({
    kind: 'rejected',
    said: stderr.trim(),
  });
});

it.each([
  ['the queue', { queue: '2|PENDING|gpu|0:00|JobHeldUser|completed' }],
  ['the accounts', { accounts: capture('by-name-finished') }],
  ['its own note', { runs: 'job.0 2 1000 1002 exited 0' }],
])('with no reply, the job is found by %s', (_, found) => {
  expect(verdictOn(found)).toEqual({ kind: 'submitted', id: '2' });
  expect(verdictOn({ ...found, status: 'sbatch 1', stderr: TIMED_OUT }).kind).toBe('submitted');
});

it("a full queue is waited out, unless nothing of the user's is in it", () => {
  const full = { status: 'sbatch 1', stderr: 'sbatch: error: QOSMaxSubmitJobPerUserLimit' };
  expect(['4', '0'].map((queued) => verdictOn({ ...full, queued }).kind)).toEqual([
    'failed',
    'rejected',
  ]);
});

it('a job of another name is not taken for it', () => {
  expect(verdictOn({ accounts: capture('by-name-finished') }, 'other').kind).toBe('uncertain');
});

it('a request that may be on its way is not repeated until it cannot be, and the queue has answered', () => {
  const timedOut = { status: 'sbatch 1', stderr: TIMED_OUT };
  const kinds = [
    { ...timedOut, try: '1 29' },
    { ...timedOut, try: '1 31' },
    { ...timedOut, try: '1 9999', queue: undefined },
    { try: '1 149' },
    { try: '1 151' },
    { status: 'sbatch 137', try: '1 5' },
  ].map((sections) => verdictOn(sections).kind);
  expect(kinds).toEqual(['uncertain', 'failed', 'uncertain', 'uncertain', 'failed', 'uncertain']);
});

it('a controller that was never reached has no job, and may be asked again at once', () => {
  const stderr = 'sbatch: error: Unable to contact slurm controller (connect failure)';
  expect(verdictOn({ try: '3 0', status: 'sbatch 1', stderr, queue: undefined })).toMatchObject({
    kind: 'failed',
    attempt: 3,
  });
});
