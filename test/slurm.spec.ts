import { existsSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'smol-toml';
import { describe, expect, it } from 'vitest';
import { batch, clusterLab, endings, GATE, useSlurm } from './support/cluster-lab.ts';
import { until } from './support/lab.ts';
import { slurmUnavailable } from './support/slurm.ts';

const BANNER = 'Welcome to Hydra!\n4242\n4242|COMPLETED|0:0|1||cpu|quota\n';

describe.skipIf(slurmUnavailable())('on a cluster with accounts', () => {
  const cluster = useSlurm();

  it.each(['builtin', 'system'])('a phase goes through Slurm, by the %s ssh', async (ssh) => {
    const files = {
      'setup.sh': 'echo 2 > "$REPLAB_SCRATCH/factor"; echo "$SLURM_JOB_PARTITION" > set-up-on',
      'code/train.sh': batch(
        '--gres=gpu:2 --time=10 --output=elsewhere.log',
        `mkdir -p results; sleep 1; echo "Trained on $CUDA_VISIBLE_DEVICES for $SITE, after $(cat set-up-on)"
        awk -v by=$(cat "$REPLAB_SCRATCH/factor") '{ print by * $1 }' data/samples.txt > results/doubled
        echo private > undeclared`,
      ),
    };
    const lab = await clusterLab(cluster, {
      banner: BANNER,
      rounds: [{ files, jobs: [{ script: 'code/train.sh', outputs: ['results', 'none.txt'] }] }],
      slurm: {
        ...{ ssh, partitions: ['gpu'], setup_partition: 'short', account: 'physics' },
        ...{ preamble: 'export SITE=Hydra', notes: 'Be kind.' },
      },
    });
    const status = await lab.json('run');
    expect(status).toMatchObject({ status: 'completed', result: 'replicated', ignored: [] });
    expect(endings(status)).toEqual(['setup.sh COMPLETED', 'code/train.sh COMPLETED']);

    const [setup, job] = status.jobs;
    expect(await lab.queue('%i %P %a %l')).toEqual([
      `${setup.id} short physics 5:00`,
      `${job.id} gpu physics 10:00`,
    ]);
    const seconds = Number(await cluster.slurm('sacct', '-nX', '-o', 'ElapsedRaw', '-j', job.id));
    expect(job).toMatchObject({ exit_code: 0, seconds, gpu_hours: (2 * seconds) / 3600 });
    expect(status.budgets.compute_hours_used).toBeCloseTo(job.gpu_hours, 5);
    expect(seconds).toBeGreaterThan(0);

    const subject = `[lab] Job ${job.id}: COMPLETED`;
    const commit = lab.git('log', '--format=%H', '--fixed-strings', `--grep=${subject}`);
    expect(lab.git('show', '--format=', '--name-only', commit).split('\n')).toEqual([
      '.replication-state.toml',
      `evidence/jobs/${job.id}.log`,
      'results/doubled',
    ]);
    expect(lab.git('show', `${commit}:results/doubled`)).toBe('2\n4\n6');

    const [before, after] = [lab.read('code/brief-0'), lab.read('code/brief-1')];
    expect(before).toMatch(/^- gpu \(no time limit\): 1 node with 8 CPUs, .*gpu:a100:4$/m);
    expect(before).not.toContain('- cpu');
    expect(before).toContain('> Be kind.');
    expect(after).toContain(`### Job ${job.id} (code/train.sh): COMPLETED`);
    expect(after).toContain(`Exit code 0, after ${seconds} s`);
    expect(after).toContain('> Trained on 0,1 for Hydra, after short');
    expect(after).toContain('--output is ignored');
    expect(after).toContain('Not collected: none.txt: it was not written');
    expect(lab.login.connections()).toBe(1);
  });

  it('a job that fails or is refused wakes the Assistant with the reason, and uses no attempt', async () => {
    const files = {
      'fails.sh': batch('', 'echo "No such tensor" >&2; exit 3'),
      'killed.sh': batch('', 'kill -9 $$'),
      'too-long.sh': batch('--partition=short --time=60', 'true'),
      'barred.sh': batch('-p gpu', 'true'),
      'misspelt.sh': batch('--gress=gpu:1', 'true'),
      'array.sh': batch(
        '--array=0-3%2',
        'mkdir -p out; echo "Task $SLURM_ARRAY_TASK_ID"; touch out/$SLURM_ARRAY_TASK_ID; ((SLURM_ARRAY_TASK_ID != 1))',
      ),
    };
    const jobs = Object.keys(files).map((script) => ({ script, outputs: ['out'] }));
    const slurm = { partitions: 'cpu, short' };
    const lab = await clusterLab(cluster, { rounds: [{ files, jobs }], slurm });
    const status = await lab.json('run');
    expect(status.jobs).toMatchObject([
      { state: 'FAILED', exit_code: 3 },
      { state: 'FAILED', exit_code: 137 },
      { state: 'REJECTED', reason: expect.stringContaining('time limit is invalid') },
      { state: 'REJECTED', reason: expect.stringContaining('"gpu". Use cpu or short.') },
      { state: 'REJECTED', reason: expect.stringContaining('Did you mean --gres?') },
      { state: 'FAILED', exit_code: 1, runs: 4, tasks: { COMPLETED: 3, FAILED: 1 } },
    ]);
    expect(lab.git('ls-files', 'out')).toBe('out/0\nout/1\nout/2\nout/3');
    expect(lab.read(`evidence/jobs/${status.jobs[5].id}.log`)).toMatch(/Task 1\nTask 1\n$/);
    expect(lab.read('code/brief-1')).toMatch(/> No such tensor[^]*time limit is invalid/);
    expect(status.sessions.map(({ attempt }) => attempt)).not.toContain(2);
  });

  it('a requeued job is charged for both runs, a cancelled one says so, and an array for each task', async () => {
    const files = {
      'requeued.sh': batch('--gpus=2 --time=5', `sleep 1; ${GATE.mark}; ${GATE.wait}`),
      'cancelled.sh': batch('--hold', 'true'),
      'array.sh': batch('--array=1-2 --gres=gpu:a100:1 --time=5', 'sleep 1'),
    };
    const lab = await clusterLab(cluster, { rounds: [{ files }] });
    const run = lab.start(['run', '--json']);
    await lab.gate.reached();
    const { jobs } = await lab.statusWhen(
      ({ jobs }) => jobs[0]?.state === 'RUNNING' && jobs[1].reason && jobs[2].state === 'COMPLETED',
    );
    const [requeued, held, array] = jobs.map(({ id }) => id);
    await until(() => !lab.read('.replication-state.toml').includes(`job_${array}`));
    expect(parse(lab.read('.replication-state.toml')).pending_jobs).toMatchObject({
      [`job_${requeued}`]: { phase: 'add', status: 'RUNNING', partition: 'cpu', gpus: 2 },
      [`job_${held}`]: { status: 'PENDING', reason: 'JobHeldUser' },
    });

    // Time goes on, and polls do, with no event.
    const [first, polls] = [await lab.json('status'), lab.login.commands()];
    await until(() => lab.login.commands() >= polls + 3);
    const later = await lab.json('status');
    expect(later.event).toBe(first.event);
    expect(later.jobs[0].gpu_hours).toBeGreaterThan(first.jobs[0].gpu_hours);

    await cluster.slurm('scontrol', 'requeue', requeued);
    await cluster.slurm('scancel', held);
    await run.says(`Job ${requeued}: PENDING`);
    lab.gate.open();
    const status = JSON.parse((await run.ended).out);
    const elapsed = async (id) =>
      (await cluster.slurm('sacct', '-nXD', '-o', 'ElapsedRaw', '-j', id))
        .trim()
        .split(/\s+/)
        .map(Number);
    const [runs, tasks] = [await elapsed(requeued), await elapsed(array)];
    expect([runs.length, tasks.length, runs[0] > 0]).toEqual([2, 2, true]);
    const hours = [(2 * (runs[0] + runs[1])) / 3600, 0, (tasks[0] + tasks[1]) / 3600];
    expect(status.jobs).toMatchObject([
      { state: 'COMPLETED', runs: 2, gpu_hours: hours[0] },
      { state: 'CANCELLED', exit_code: null, reason: expect.stringContaining('not by the lab') },
      { state: 'COMPLETED', runs: 2, gpu_hours: hours[2] },
    ]);
    expect(status.budgets.compute_hours_used).toBeCloseTo(hours[0] + hours[2], 5);
  });

  it('jobs that could pass the budget wait for a human, with nothing submitted', async () => {
    const files = {
      'a.sh': batch('--gres=gpu:2 --time=1:00:00 --array=0-1', 'true'),
      'b.sh': batch('-G 1 -t 30', 'true'),
    };
    const flags = ['--compute-budget', '4.4'];
    const lab = await clusterLab(cluster, { rounds: [{ files }], flags });
    expect(await lab.json('run')).toMatchObject({
      checkpoint: 'budget',
      reason: expect.stringContaining(
        '4.5 GPU-hours (a.sh: 2 tasks × 2 GPUs × 1 h; b.sh: 1 GPU × 30 min)',
      ),
    });
    expect((await lab.attempt('approve', '--phase', 'budget')).code).toBe(2);
    expect(await lab.queue()).toEqual([]);
    await lab.replab('budget', '--compute-budget', '4.5');
    expect(endings(await lab.json('run'))).toEqual(['a.sh COMPLETED', 'b.sh COMPLETED']);
  });

  it('`cancel` stops the jobs and charges them, with no lab up, and says when it cannot', async () => {
    const files = {
      'long.sh': batch('--gpus=1 --time=5', `sleep 1; echo Begun; ${GATE.mark}; ${GATE.wait}`),
      'held.sh': batch('--hold --array=1-3', 'true'),
    };
    const lab = await clusterLab(cluster, { rounds: [{ files }] });
    const run = lab.start(['run']);
    await lab.gate.reached();
    await run.says('held.sh');
    run.child.kill('SIGINT');
    expect((await run.ended).err).toContain('The jobs stay on the cluster');

    await lab.login.stop();
    const failed = await lab.attempt('cancel');
    expect(failed).toMatchObject({ code: 3, out: expect.stringContaining('2 jobs may still be') });
    await lab.login.start();
    const status = await lab.json('cancel');
    expect(status).toMatchObject({ status: 'abandoned', cluster_problem: null, ignored: [] });
    expect(endings(status)).toEqual(['long.sh CANCELLED', 'held.sh CANCELLED']);
    expect(new Set(await lab.queue('%T'))).toEqual(new Set(['CANCELLED']));
    expect(status.budgets.compute_hours_used).toBeGreaterThan(0);
    expect(lab.read(`evidence/jobs/${status.jobs[0].id}.log`)).toContain('Begun');
  });

  it("an agent's names and text reach the cluster as they are, and no shell there reads them", async () => {
    const odd = `-it's "$(touch ~+hit)" \`touch hit\`; é*|%j${'n'.repeat(120)}`;
    const script = `\uFEFF#!/bin/bash\r\n#SBATCH --comment="$(touch ~/hit); x"\r\nmkdir -- "$0.d"\r\necho "$0" > "$0.d/name"\r\nln -s ~ home; ln -s /etc/passwd link\r\n`;
    const jobs = [{ script: odd, outputs: [`${odd}.d`, 'home/replab', 'link'] }];
    const lab = await clusterLab(cluster, { rounds: [{ files: { [`./${odd}`]: script }, jobs }] });
    expect((await lab.json('run')).jobs).toMatchObject([{ script: odd, state: 'COMPLETED' }]);
    expect(lab.read(`${odd}.d/name`)).toBe(`./${odd}\n`);
    expect(await lab.queue('%k')).toEqual(['$(touch ~/hit); x']);
    expect(await cluster.slurm('find', lab.login.home, '-name', '*hit')).toBe('');
    const [{ data }] = await lab.events('--type', 'job.finished');
    expect(data.missing.map(({ path }) => path)).toEqual(['link', 'home/replab']);
  });

  it('later jobs get only what has changed or been purged, and share the scratch', async () => {
    const look = 'stat -c "%n %i" data/big; cat kept purged edited; ls gone';
    const count = 'echo . >> "$REPLAB_SCRATCH/count"; wc -l < "$REPLAB_SCRATCH/count"';
    const first = `head -c 11M /dev/urandom > data/big; for file in kept purged edited gone; do echo $file > $file; done`;
    const lab = await clusterLab(cluster, {
      rounds: [
        {
          first,
          files: {
            'look.sh': `${count}; ${look}; echo spoilt > kept; ${GATE.mark}; ${GATE.wait}`,
          },
        },
        { first: 'echo anew > edited; rm gone', jobs: ['look.sh'] },
      ],
    });
    const run = lab.start(['run', '--json']);
    await lab.gate.reached();
    const { jobs } = await lab.statusWhen(({ jobs }) => jobs[0].folder);
    const staged = (job, path) => lab.remote('trees', job.request.split('_')[0], 'files', path);
    const { ino, mtimeMs } = statSync(staged(jobs[0], 'kept'));
    rmSync(staged(jobs[0], 'purged'));
    lab.gate.open();

    const [one, two] = JSON.parse((await run.ended).out).jobs;
    const [log1, log2] = [one, two].map(({ id }) => lab.read(`evidence/jobs/${id}.log`));
    const [, big] = log1.split('\n');
    expect(log1).toBe(`1\n${big}\nkept\npurged\nedited\ngone\n`);
    expect(log2).toMatch(new RegExp(`^2\n${big}\nkept\npurged\nanew\nls: .*No such file`));
    expect(statSync(staged(two, 'kept'))).toMatchObject({ ino, mtimeMs });
    expect([staged(one, ''), join(one.folder, 'work')].filter(existsSync)).toEqual([]);
  });

  it('setup.sh gets the secret on the login node, data is recorded by digest, and a failed set-up submits nothing', async () => {
    const token = 'hf_0123456789abcdef';
    const setup = 'echo "job=$SLURM_JOB_ID token=$HF_TOKEN"; test ! -e broken';
    const files = { 'setup.sh': setup, 'job.sh': 'echo "token=$HF_TOKEN"' };
    const lab = await clusterLab(cluster, {
      rounds: [
        { files, first: 'touch broken', jobs: ['job.sh'] },
        { first: 'rm broken', jobs: ['job.sh'] },
      ],
      slurm: { setup: 'login-node', scratch: '$HOME/fast/$USER' },
      flags: [
        '--secret',
        'HF_TOKEN',
        '--cluster-data',
        '/etc/debian_version',
        '--cluster-data',
        '/etc/skel/',
      ],
      env: { HF_TOKEN: token },
    });
    const status = await lab.json('run');
    expect(endings(status)).toEqual([
      ...['setup.sh FAILED', 'job.sh CANCELLED'],
      ...['setup.sh COMPLETED', 'job.sh COMPLETED'],
    ]);
    const [, , setUp, job] = status.jobs;
    expect(await lab.queue()).toEqual([`${job.id} COMPLETED`]);
    expect(lab.read(`evidence/jobs/${setUp.id}.log`)).toContain('job= token=[HF_TOKEN]\n');
    expect(lab.read(`evidence/jobs/${job.id}.log`)).toBe('token=\n');
    expect(existsSync(join(setUp.folder, 'secrets'))).toBe(false);
    expect(existsSync(join(lab.login.home, 'fast', lab.login.settings.user))).toBe(true);

    const sum = async (command) => (await cluster.slurm('sh', '-c', command)).slice(0, 64);
    const listing = 'cd /etc/skel; find . -type f | LC_ALL=C sort | xargs sha256sum | sha256sum';
    const bytes = readFileSync('/etc/debian_version').length;
    expect(status.cluster_data).toMatchObject([
      { path: '/etc/debian_version', sha256: await sum('sha256sum /etc/debian_version'), bytes },
      { path: '/etc/skel', sha256: await sum(listing) },
    ]);
  });

  it('`doctor` logs in, and names what is wrong in the settings', async () => {
    const slurm = { partitions: ['gpu', 'gpus'], scratch: '/scratch/none' };
    const lab = await clusterLab(cluster, { rounds: [], slurm });
    const { checks } = JSON.parse((await lab.attempt('doctor', '--json')).out);
    expect(checks.filter(({ topic }) => topic === 'Cluster')).toMatchObject([
      { name: 'login', status: 'ok', found: expect.stringMatching(/Slurm \d+\.\d+/) },
      { name: 'accounting', status: 'ok' },
      { name: 'partitions', status: 'failed', fix: expect.stringContaining('cpu, gpu, short') },
      { name: 'workdir', status: 'ok', found: join(lab.login.home, 'replab') },
      { name: 'scratch', status: 'failed' },
    ]);
  });
});
