import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { stringify } from 'smol-toml';
import { describe, expect, it, onTestFinished } from 'vitest';
import { useSlurm } from './support/cluster-lab.ts';
import { newLab, NO_PDFS, until } from './support/lab.ts';
import { slurmUnavailable } from './support/slurm.ts';
import { makeKey } from './support/sshd.ts';

const LOOK = 'ls /etc/ssh > "$kept.ssh" 2> /dev/null || true';
const waitFor = (jobs) =>
  `finish wait Waiting ', "jobs": '"${JSON.stringify(jobs).replaceAll('"', '\\"')}"`;

/** The Assistant runs `first` in its first session, and finishes the phase in its next. */
async function adoptingLab(cluster, first, ...flags) {
  const login = await cluster.login({
    banner: 'Welcome to Hydra!',
    config: ['Subsystem sftp internal-sftp'],
  });
  const settingsWith = (more) =>
    NO_PDFS +
    stringify({
      slurm: { ...login.settings, poll_seconds: 0.2, assistant_submits: true, ...more },
    });
  const twists = {
    'execute:*': `if [ -e code/began ]; then ${LOOK}; usual; exit; fi\ncp /session/brief.md code/began\n${first}`,
    '*': `${LOOK}; usual`,
  };
  const lab = newLab({ settings: settingsWith({}), twists });
  await lab.init('--involvement', 'autonomous', ...flags);
  onTestFinished(() => cluster.slurm('scancel', `--user=${login.settings.user}`).then(login.stop));
  const configure = (more) => writeFileSync(join(lab.home, 'replab.toml'), settingsWith(more));
  return { ...lab, login, configure };
}

describe.skipIf(slurmUnavailable())('where the Assistant submits', () => {
  const cluster = useSlurm();

  it('its jobs are adopted, charged and collected, and overspending stops its next session', async () => {
    const lab = await adoptingLab(
      cluster,
      String.raw`
      printf '#!/bin/sh\nsleep 1; mkdir -p out; echo "Task $SLURM_ARRAY_TASK_ID" | tee out/n$SLURM_ARRAY_TASK_ID\n' > code/job.sh
      ssh cluster mkdir work
      scp code/job.sh cluster:work/
      submit() { ssh cluster "cd work; sbatch --parsable --time=5 $* job.sh" | tail -n 1; }
      one=$(submit --gres=gpu:2 --output=%x-%4j.log)
      array=$(submit --array=1-2 --gpus=1 --job-name=forgotten)
      padded=$(submit --array=3-3 --output=%2a-of-%A.log)
      ssh cluster "until sacct -nX -j $array | grep -c COMPLETED | grep -q 2; do sleep 0.2; done"
      echo 'echo "By the lab"' > code/ordinary.sh
      ${waitFor([
        { id: '$one;hydra', script: 'code/job.sh', outputs: ['out/n'] },
        { id: '$array', outputs: ['out/n1', 'out/n2'] },
        { id: '$padded' },
        { id: '$one' },
        { id: 999_999 },
        { script: 'code/ordinary.sh' },
      ])}`,
      ...['--compute-budget', '0.0001'],
    );
    // As the controller does some minutes after a job's end.
    const forgetful = '#!/bin/sh\n/usr/bin/squeue "$@" | sed /forgotten$/d\n';
    writeFileSync(join(lab.login.bin, 'squeue'), forgetful, { mode: 0o755 });
    // Hashed, and with the key's file as OpenSSH would refuse it.
    const { known_hosts, identity_file, port } = lab.login.settings;
    execFileSync('ssh-keygen', ['-H', '-f', known_hosts], { stdio: 'ignore' });
    writeFileSync(identity_file, readFileSync(identity_file, 'utf8').replaceAll('\n', '\r\n'));
    chmodSync(identity_file, 0o644);

    const status = JSON.parse((await lab.attempt('run', '--json')).out);
    expect(status.jobs).toMatchObject([
      { state: 'COMPLETED', script: 'code/job.sh', exit_code: 0 },
      { state: 'COMPLETED', tasks: { COMPLETED: 2 } },
      { state: 'COMPLETED' },
      { state: 'REJECTED', reason: expect.stringContaining('reported before') },
      { state: 'REJECTED', reason: expect.stringContaining('knows no job 999999') },
      { state: 'COMPLETED', script: 'code/ordinary.sh' },
    ]);
    const [one, array, padded] = status.jobs;
    const seconds = async ({ id }) =>
      (await cluster.slurm('sacct', '-nX', '-o', 'ElapsedRaw', '-j', id))
        .split(/\s+/)
        .reduce((sum, elapsed) => sum + Number(elapsed), 0);
    expect(one.gpu_hours).toBe((2 * (await seconds(one))) / 3600);
    expect(array.gpu_hours).toBe((await seconds(array)) / 3600);
    expect(status).toMatchObject({ checkpoint: 'budget', budgets_low: ['compute'] });
    expect(status.sessions.at(-1).outcome).toBe('wait');

    expect(lab.git('ls-files', 'out')).toBe('out/n\nout/n1\nout/n2');
    expect(lab.read(`evidence/jobs/${one.id}.log`)).toBe('Task \n');
    expect(lab.read(`evidence/jobs/${array.id}.log`).match(/^Task \d$/gm)).toHaveLength(2);
    expect(lab.read(`evidence/jobs/${padded.id}.log`)).toMatch(/^Task 3$/m);
    expect(lab.read('code/began')).toMatch(
      /Work there in `replab\/study-\w+\/assistant`[^]*squeue/,
    );
    expect(lab.read('plan/seen/plan-1.ssh')).toBe('');
    expect(lab.read('plan/seen/plan-1.brief')).not.toContain('ssh');
    const sessions = await lab.events('--type', 'session.finished');
    const contact = { host: '127.0.0.1', port, allowed: true, connections: 6 };
    expect(sessions.map(({ data }) => data.hosts)).toEqual([[], [], [contact]]);
  });

  it('its key stays out of the log and reaches no other host, and goes when the lab opts out', async () => {
    let visits = 0;
    const other = createServer((socket) => socket.end(String(++visits)));
    await once(other.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => other.close());
    const lab = await adoptingLab(
      cluster,
      String.raw`
      key=/etc/ssh/cluster_key
      { chmod u+w $key || true; echo >> $key || true; ssh cluster true || true
        ssh -p ${other.address().port} cluster true || true
        echo "Proxy: $https_proxy."; } > code/tried 2>&1
      cp $key code/key; sed -n 5p $key > code/line; sed -n '1,2p;$p' $key > code/common
      cat $key; grep -n . $key
      finish failed "$(sed -n 5p $key)"`,
    );
    const { identity_file } = lab.login.settings;
    const secretLine = readFileSync(identity_file, 'utf8').split('\n')[4];
    const pausedBy = async (settings) => {
      lab.configure(settings);
      const { err } = await lab.attempt('run');
      await lab.replab('resume');
      return err;
    };
    const locked = join(lab.desk, 'locked');
    makeKey(locked, 'ed25519', '-N', 'sesame');
    expect(await pausedBy({ identity_file: '~/none' })).toMatch(/none,\s+cannot\s+be\s+read/);
    expect(await pausedBy({ identity_file: locked })).toMatch(/passphrase[^]*ssh-keygen/);
    lab.configure({ ssh: 'system' });
    expect((await lab.attempt('run')).err).toMatch(/assistant_submits[^]*jump\s+host/);

    lab.configure({});
    lab.login.changeHostKey();
    await lab.attempt('run', '--max-sessions', '1');
    expect(lab.read('code/tried')).toMatch(
      /Read-only file system[^]*Host key verification failed[^]*Connection refused\s+Proxy: \./,
    );
    expect(visits).toBe(0);
    expect(['key', 'line', 'common'].filter((name) => lab.has(`code/${name}`))).toEqual(['common']);
    expect((await lab.json('status')).sessions.at(-1)).toMatchObject({
      attempt: 1,
      summary: '[the cluster key]',
    });
    const transcript = (await lab.replab('logs')).out;
    expect(transcript).toContain('5:[the cluster key]');
    expect(transcript + JSON.stringify(await lab.events())).not.toContain(secretLine);

    lab.configure({ assistant_submits: false });
    expect(await lab.json('run')).toMatchObject({ status: 'completed' });
    expect(lab.read('code/seen/execute-2.ssh')).toBe('');
    expect(lab.read('code/seen/execute-2.brief')).not.toContain('ssh');
  });

  it('a crash salvages no key, and cancelling stops a job that was submitted before it', async () => {
    const lab = await adoptingLab(
      cluster,
      String.raw`
      if [ ! -e code/submitted ]; then
        ssh cluster "sbatch --job-name='a|b c' --wrap 'echo Begun; sleep 600'" > code/submitted
        rm code/began; cp /etc/ssh/cluster_key code/key; ssh cluster touch ready; sleep 600
      fi
      id=$(ssh cluster squeue --me -h -o %i | tail -n 1)
      ${waitFor([{ id: '$id' }])}`,
    );
    const crashing = lab.start(['run']);
    await until(() => existsSync(join(lab.login.home, 'ready')));
    crashing.child.kill('SIGKILL');
    await crashing.ended;
    // The settings no longer name the key that the session held.
    const identity_file = join(lab.desk, 'next');
    writeFileSync(lab.login.authorizedKeys, makeKey(identity_file));
    lab.configure({ identity_file });

    const run = lab.start(['run']);
    await until(async () => (await lab.json('status')).jobs[0]?.state === 'RUNNING');
    await lab.replab('cancel', 'study');
    await run.ended;
    const { jobs } = await lab.json('status');
    expect(jobs).toMatchObject([{ state: 'CANCELLED' }]);
    const states = await cluster.slurm(
      'squeue',
      '-h',
      '-t',
      'all',
      '-o',
      '%T',
      '-u',
      lab.login.settings.user,
    );
    expect(states.trim()).toBe('CANCELLED');
    expect([lab.has('code/submitted'), lab.has('code/key')]).toEqual([true, false]);
  });
});
