import { chmodSync, existsSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { batch, clusterLab, endings, GATE, useSlurm } from './support/cluster-lab.ts';
import { until } from './support/lab.ts';
import { slurmUnavailable } from './support/slurm.ts';

const COUNTED = batch('--time=5', 'echo ran >> "$HOME/runs"');
const runsOf = ({ login }) => readFileSync(join(login.home, 'runs'), 'utf8');
const typesOf = async (lab) =>
  (await lab.events()).map(({ type }) => type.slice(7)).filter((type) => /^jobs?\./.test(type));

describe.skipIf(slurmUnavailable())('when things go wrong', () => {
  const cluster = useSlurm();

  it('a watcher that is killed between sbatch and its reply leaves one job each', async () => {
    const files = { 'held.sh': batch('--hold', 'true'), 'job.sh': COUNTED };
    const lab = await clusterLab(cluster, { rounds: [{ files }] });
    // The first reply never comes, so the job has to be found by name. The second is kept on the cluster.
    lab.wrap(
      'sbatch',
      `reply=$(real "$@"); ${GATE.mark}; [[ $* != *--hold* ]] || exec sleep 100; ${GATE.wait}; echo $reply`,
    );
    for (const count of [1, 2]) {
      const run = lab.start(['run']);
      await lab.gate.reached(count);
      run.child.kill('SIGKILL');
      await run.ended;
      expect(await lab.events('--type', 'job.submitted')).toHaveLength(count - 1);
    }
    lab.gate.open();
    lab.configure({ workdir: 'elsewhere' });
    const run = lab.start(['run', '--json']);
    const [held, job] = (await lab.queue('%i')).map(String);
    await run.says(`Job ${job} submitted`);
    await cluster.slurm('scontrol', 'release', held);
    expect(JSON.parse((await run.ended).out).jobs).toMatchObject([
      { id: held, state: 'COMPLETED' },
      { id: job, state: 'COMPLETED' },
    ]);
    expect([await lab.queue('%i'), runsOf(lab)]).toEqual([[held, job], 'ran\n']);
  });

  it('two watchers at once submit each job once, though sbatch says that it timed out', async () => {
    const files = Object.fromEntries(['a', 'b', 'c', 'd'].map((name) => [`${name}.sh`, COUNTED]));
    const lab = await clusterLab(cluster, { rounds: [{ files }] });
    lab.wrap(
      'sbatch',
      'real "$@" >/dev/null; echo "sbatch: error: Batch job submission failed: Socket timed out on send/recv operation" >&2; exit 1',
    );
    const watchers = [1, 2].map(() => lab.start(['service', 'slurm-watcher']));
    await Promise.all(watchers.map((watcher) => watcher.says('Started.')));
    const status = await lab.json('run');
    expect(endings(status)).toEqual(Object.keys(files).map((name) => `${name} COMPLETED`));
    expect([(await lab.queue()).length, runsOf(lab), status.ignored]).toEqual([
      4,
      'ran\n'.repeat(4),
      [],
    ]);
    expect(await typesOf(lab)).not.toContain('jobs.stalled');
  });

  it('sshd going down, and then changing its key, is shown with a remedy and fails no job', async () => {
    const files = { 'job.sh': batch('', `${GATE.mark}; ${GATE.wait}`) };
    const lab = await clusterLab(cluster, { rounds: [{ files }] });
    const run = lab.start(['run', '--json']);
    await run.says(': RUNNING');
    await lab.login.stop();
    lab.gate.open();
    const down = await lab.statusWhen((status) =>
      status.cluster_problem?.problem.includes('refuses'),
    );
    expect(down).toMatchObject({ status: 'waiting_for_jobs', jobs: [{ state: 'RUNNING' }] });
    expect((await lab.replab('status')).out).toContain(down.cluster_problem.remedy);

    const { known_hosts, port } = lab.login.settings;
    lab.login.changeHostKey();
    await lab.login.start();
    const logins = lab.login.connections();
    await lab.statusWhen((status) => status.cluster_problem?.remedy.includes('ssh-keygen'));
    expect(lab.login.connections()).toBe(logins);

    const key = readFileSync(join(known_hosts, '../host_ed25519.pub'), 'utf8');
    writeFileSync(known_hosts, `[127.0.0.1]:${port} ${key}`);
    const status = JSON.parse((await run.ended).out);
    expect(status).toMatchObject({ status: 'completed', cluster_problem: null });
    expect(endings(status)).toEqual(['job.sh COMPLETED']);
    // An event for each new problem, and none for a try that meets the same.
    const problems = (await lab.events('--type', 'jobs.stalled')).map(({ data }) => data.problem);
    expect(problems.length).toBe(new Set(problems).size);
    expect(await typesOf(lab)).toContain('jobs.recovered');
  });

  it('a full quota, a closed partition and a controller that is down are waited out', async () => {
    const lab = await clusterLab(cluster, { rounds: [{ files: { 'job.sh': COUNTED } }] });
    const fails = (words) => `echo '${words}' >&2; exit 1`;
    lab.wrap('tar', fails('tar: data: Cannot write: Disk quota exceeded'));
    lab.wrap(
      'sbatch',
      fails('sbatch: error: Required partition not available (inactive or drain)'),
    );
    const run = lab.start(['run', '--json']);
    await run.says('set workdir');
    rmSync(join(lab.login.bin, 'tar'));
    await run.says('The partition is closed');
    await cluster.stopDaemon('slurmctld');
    onTestFinished(() => cluster.startDaemon('slurmctld'));
    rmSync(join(lab.login.bin, 'sbatch'));
    await run.says('Slurm is not answering');
    await cluster.startDaemon('slurmctld');
    expect(endings(JSON.parse((await run.ended).out))).toEqual(['job.sh COMPLETED']);
    expect(runsOf(lab)).toBe('ran\n');
  });

  it('a disk that is down at collection, and outputs that cannot be had, lose nothing', async () => {
    const writes = 'mkdir -p out; echo new > out/fits; truncate -s 9G out/huge; chmod 0 out/locked';
    const saves = `trap 'echo Saved; exit' TERM; ${GATE.mark}; while :; do sleep 0.1; done`;
    const files = {
      'job.sh': batch('--signal=B:TERM@60', `${writes}; ${saves}`),
      'next.sh': 'true',
    };
    const first = 'echo old | put out/locked';
    const rounds = [
      { files, first, jobs: [{ script: 'job.sh', outputs: ['out'] }] },
      { jobs: ['next.sh'] },
    ];
    const lab = await clusterLab(cluster, { rounds });
    const run = lab.start(['run', '--json']);
    await lab.gate.reached();
    const [{ id, folder }] = (await lab.statusWhen(({ jobs }) => jobs[0].folder)).jobs;
    chmodSync(lab.remote(), 0);
    await cluster.slurm('scancel', '--batch', '--signal=TERM', id);
    await run.says('If its disk is down, wait');
    chmodSync(lab.remote(), 0o700);

    expect(endings(JSON.parse((await run.ended).out))).toEqual([
      'job.sh COMPLETED',
      'next.sh COMPLETED',
    ]);
    expect([lab.read('out/fits'), lab.read('out/locked')]).toEqual(['new\n', 'old\n']);
    expect(lab.read('code/brief-1')).toContain('out/huge: it is over 8 GiB. It stays in');
    expect(lab.read('code/brief-1')).toMatch(/out\/locked: it cannot be read[^]*> Saved/);
    expect(existsSync(join(folder, 'work/out/huge'))).toBe(true);
  });

  it('`resume` tries again at once, and a cluster that was never reached can be given up', async () => {
    const slurm = { poll_seconds: 3600 };
    const lab = await clusterLab(cluster, { rounds: [{ files: { 'job.sh': 'true' } }], slurm });
    await lab.login.stop();
    const run = lab.start(['run']);
    await run.says('The cluster cannot be used');
    renameSync(lab.login.settings.identity_file, join(lab.desk, 'key'));
    await lab.login.start();
    await lab.replab('resume');
    await run.says('identity_file');
    run.child.kill('SIGINT');
    await run.ended;

    lab.configure(undefined);
    expect(await lab.json('run')).toMatchObject({
      ...{ status: 'completed', cluster_problem: null },
      jobs: [{ state: 'COMPLETED', partition: 'local' }],
    });
    expect(existsSync(join(lab.login.home, 'replab'))).toBe(false);
  });
});

describe.skipIf(slurmUnavailable())('on a cluster with no accounts', () => {
  const cluster = useSlurm({ accounting: false });

  it('jobs end and are charged by their own notes, even once the queue has forgotten them', async () => {
    const files = {
      'fails.sh': batch('--gpus=2 --time=5', `sleep 1; ${GATE.mark}; ${GATE.wait}; exit 200`),
      'requeued.sh': batch('--gpus=1 --time=5', `sleep 1; ${GATE.mark}; ${GATE.wait}`),
      'array.sh': batch('--array=1-3', 'true'),
      'cancelled.sh': batch('', `${GATE.mark}; sleep 100`),
    };
    const lab = await clusterLab(cluster, { rounds: [{ files }] });
    const run = lab.start(['run']);
    await lab.gate.reached(3);
    await run.says('cancelled.sh');
    run.child.kill('SIGINT');
    await run.ended;

    const ids = (await lab.json('status')).jobs.map(({ id }) => id);
    await cluster.slurm('scancel', ids[3]);
    await cluster.slurm('scontrol', 'requeue', ids[1]);
    await lab.gate.reached(4);
    lab.gate.open();
    await until(async () => !/RUNNING|PENDING|COMPLETING/.test(String(await lab.queue())));
    lab.wrap('squeue', `real "$@" | grep -vE '^(${ids.join('|')})[|_]'; exit 0`);

    const { jobs, budgets } = await lab.json('run');
    expect(jobs).toMatchObject([
      { state: 'FAILED', exit_code: 200, runs: 1, gpu_hours: (2 * jobs[0].seconds) / 3600 },
      { state: 'COMPLETED', runs: 2, gpu_hours: jobs[1].seconds / 3600 },
      { state: 'COMPLETED', tasks: { COMPLETED: 3 } },
      { state: 'CANCELLED' },
    ]);
    expect(jobs[1].seconds).toBeGreaterThanOrEqual(2);
    expect(budgets.compute_hours_used).toBeCloseTo(jobs[0].gpu_hours + jobs[1].gpu_hours, 5);
  });

  it('a spent budget cancels what has not started, and so does a limit that can never be met', async () => {
    const files = {
      'array.sh': batch(
        '--gpus=1 --time=5 --array=1-3%1',
        `sleep 1; ((SLURM_ARRAY_TASK_ID == 1)) || { ${GATE.mark}; ${GATE.wait}; }`,
      ),
      'hopeless.sh': batch('--partition=short --time=5 --hold', 'true'),
    };
    const lab = await clusterLab(cluster, { rounds: [{ files }] });
    const run = lab.start(['run', '--json']);
    await run.says('1 COMPLETED, 1 PENDING, 1 RUNNING');
    await lab.replab('budget', '--compute-budget', '0');
    await run.says('1 CANCELLED, 1 COMPLETED, 1 RUNNING');
    lab.gate.open();

    await cluster.slurm('scontrol', 'update', 'PartitionName=short', 'MaxTime=1');
    await cluster.slurm('scontrol', 'release', (await lab.json('status')).jobs[1].id);
    expect(JSON.parse((await run.ended).out).jobs).toMatchObject([
      { tasks: { CANCELLED: 1, COMPLETED: 2 }, reason: expect.stringContaining('budget is spent') },
      { state: 'CANCELLED', reason: expect.stringContaining('never start: PartitionTimeLimit') },
    ]);
  });
});
