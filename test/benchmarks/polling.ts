// npm run benchmark:slurm, as root. docs/slurm.md has the figures.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, vi } from 'vitest';
import { batch, clusterLab, useSlurm } from '../support/cluster-lab.ts';

const [REPLICATIONS, JOBS_EACH, POLLS, POLL_SECONDS] = [50, 20, 30, 1];
const JOBS = REPLICATIONS * JOBS_EACH;
const until = (condition) => vi.waitUntil(condition, { timeout: 1_500_000, interval: 20 });
const cluster = useSlurm();

it(`polls ${JOBS} pending jobs over one connection, and logs nothing while nothing changes`, async () => {
  const lab = await clusterLab(cluster, {
    rounds: [
      { files: { 'job.sh': batch('--hold', 'true') }, jobs: Array(JOBS_EACH).fill('job.sh') },
    ],
    slurm: { poll_seconds: POLL_SECONDS },
  });
  const { login } = lab;
  const names = ['study', ...Array.from({ length: REPLICATIONS - 1 }, (_, n) => `study${n}`)];
  // Each call leaves how many ids it was given.
  lab.wrap(
    'sacct',
    'for word; do [[ $word != --jobs=* ]] || tr , "\\n" <<< "$word" | wc -l; done >> ~/sacct; real "$@"',
  );
  const calls = () =>
    readFileSync(join(login.home, 'sacct'), 'utf8').trim().split('\n').map(Number);
  await lab.replab('up');
  for (const name of names.slice(1)) await lab.init('--involvement', 'autonomous', '--name', name);

  const heads = async () => {
    let [events, held] = [0, 0];
    for (const name of names) {
      const { event, jobs } = await lab.json('status', name);
      events += event;
      held += jobs.filter(({ reason }) => reason === 'JobHeldUser').length;
    }
    return { events, held };
  };
  await until(() => calls().at(-1) === JOBS);
  const before = await until(() => heads().then((found) => found.held === JOBS && found));

  /** Just after a poll's sacct has begun. */
  const afterPolls = async (count) => {
    const wanted = calls().length + count;
    await until(() => calls().length >= wanted);
    return { polls: calls().length, commands: login.commands() };
  };
  const [first, last] = [await afterPolls(1), await afterPolls(POLLS)];
  const perPoll = (figure) => (last[figure] - first[figure]) / (last.polls - first.polls);
  const figures = {
    pending_jobs: (await lab.queue('%T')).filter((state) => state === 'PENDING').length,
    polls: last.polls - first.polls,
    connections: login.connections(),
    remote_commands_per_poll: perPoll('commands'),
    fewest_jobs_in_one_sacct: Math.min(...calls().slice(first.polls)),
    events_appended: (await heads()).events - before.events,
  };
  console.log(JSON.stringify(figures, null, 2));
  expect(figures).toMatchObject({
    pending_jobs: JOBS,
    connections: 1,
    fewest_jobs_in_one_sacct: JOBS,
    events_appended: 0,
  });
  expect(figures.remote_commands_per_poll).toBeLessThanOrEqual(3);
});
