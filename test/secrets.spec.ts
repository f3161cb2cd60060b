import { execFileSync, spawnSync } from 'node:child_process';
import { expect, it } from 'vitest';
import { writeFiles } from './support/folders.ts';
import { newLab, runAutonomously, turns, USUAL_TURNS } from './support/lab.ts';

const TOKEN = 'hf_ZxQ4dummy9TokenOfThisTest';
const env = { HF_TOKEN: TOKEN };
const WITHOUT = { env: { HF_TOKEN: '' } };

/** The files under the lab's home, its server's store included, that hold the token. */
function filesWithToken({ home }) {
  const base64 = Buffer.from(TOKEN).toString('base64').slice(0, -4);
  const patterns = ['-e', TOKEN, '-e', base64];
  const { stdout, status } = spawnSync('grep', ['-rliF', ...patterns, home], { encoding: 'utf8' });
  expect(status).toBeLessThan(2);
  return stdout.split('\n').filter(Boolean);
}

it('gives a secret to the Assistant and setup.sh alone, and keeps its value out of the log', async () => {
  const length = 'printf %s "$HF_TOKEN" | wc -c';
  const { lab, status } = await runAutonomously(
    {
      env,
      twists: {
        'execute:*': `usual; ${length} > code/length
          echo "Using $HF_TOKEN"; printf %s "$HF_TOKEN" | base64 >&2
          echo "token=$HF_TOKEN" > code/settings; touch "code/$HF_TOKEN"; ln -s "$HF_TOKEN" code/link
          { head -c 3145720 /dev/zero; echo "$HF_TOKEN"; } | put results/large
          echo 'echo "setup has $HF_TOKEN"; echo "$HF_TOKEN" > $REPLAB_SCRATCH/left' > setup.sh
          echo 'echo "reproduce has <$HF_TOKEN>"; cat $REPLAB_SCRATCH/left' >> reproduce.sh
          finish done "Logged in with $HF_TOKEN"`,
        'review:*': `usual; ${length} > reviews/length`,
        'peer-review:*': `usual; ${length} > peer-review/length`,
      },
    },
    ...['--secret', 'HF_TOKEN'],
  );
  expect([status.result, turns(status)]).toEqual(['replicated', USUAL_TURNS]);
  expect(
    ['code', 'reviews', 'peer-review'].map((role) => Number(lab.read(`${role}/length`))),
  ).toEqual([TOKEN.length, 0, 0]);
  expect(status.sessions[2].summary).toBe('Logged in with [HF_TOKEN]');
  expect(status.sessions[2].dropped.map(({ path }) => path)).toEqual([
    'code/[HF_TOKEN]',
    'code/link',
    'code/settings',
    'results/large',
  ]);
  expect(lab.read('evidence/reproduce.log')).toMatch(
    /setup has \[HF_TOKEN\][^]*reproduce has <>\n\[HF_TOKEN\]/,
  );
  expect((await lab.replab('logs')).out).toContain('Using [HF_TOKEN]');
  expect(filesWithToken(lab)).toEqual([]);
});

it("refuses a job's output and a claim's output that hold it", async () => {
  const { lab, status } = await runAutonomously(
    {
      env,
      twists: {
        'execute:add:*': `if [ -e job.sh ]; then usual
            echo 'cp $REPLAB_SCRATCH/left results/total.json' >> reproduce.sh
          else
            echo 'echo "$HF_TOKEN" > $REPLAB_SCRATCH/left' > setup.sh
            echo 'mkdir out; cp $REPLAB_SCRATCH/left out; touch "out/$(cat out/left)"' > job.sh
            finish wait Waiting ', "jobs": [{"script": "job.sh", "outputs": ["out"]}]'; fi`,
      },
    },
    ...['--secret', 'HF_TOKEN'],
  );
  const [job] = await lab.events('--type', 'job.finished');
  expect(job.data.missing.map(({ path }) => path)).toEqual(['out/[HF_TOKEN]', 'out/left']);
  const [first] = await lab.events('--type', 'verification.finished');
  expect(first.data.measurements[0].reason).toContain('holds the value of HF_TOKEN');
  expect(status.result).toBe('replicated');
  expect(filesWithToken(lab)).toEqual([]);
});

it("refuses a human's words and edits that hold it, even in a shell that lacks the variable", async () => {
  const lab = newLab({ env });
  await lab.init('--secret', 'HF_TOKEN');
  await lab.replab('run');
  const refusal = { code: 2, err: expect.stringContaining('holds the value of HF_TOKEN') };
  const attempt = (...words) => lab.start(words, WITHOUT).ended;
  expect(await attempt('comment', `Use ${TOKEN}.`)).toMatchObject(refusal);
  expect(await attempt('reject', '--phase', 'plan', '-m', TOKEN)).toMatchObject(refusal);

  writeFiles(lab.folder, { 'plan/plan.md': `Log in with ${TOKEN}`, 'comments/key.txt': TOKEN });
  const { code, err } = await attempt('approve', '--phase', 'plan');
  expect([code, err]).toEqual([
    2,
    expect.stringMatching(/key\.txt was not taken[^]*plan\.md cannot/),
  ]);
  execFileSync('rm', ['plan/plan.md', 'comments/key.txt'], { cwd: lab.folder });
  expect(filesWithToken(lab)).toEqual([]);
});

it('refuses inputs that hold it, and a value given in place of the name', async () => {
  const lab = newLab({ env });
  writeFiles(lab.desk, { 'key.txt': TOKEN, 'code/.env': `HF_TOKEN=${TOKEN}`, 'code/a.py': '' });
  const init = (...more) => lab.attempt('init', '--paper', 'paper.md', '--scope', 'All', ...more);
  for (const flags of [
    ['--data', 'key.txt'],
    ['--scope', TOKEN],
    ['--secret', TOKEN],
    ['--secret', `A=${TOKEN}`],
  ]) {
    const { code, err } = await init('--secret', 'HF_TOKEN', ...flags);
    expect([code, err]).toEqual([2, expect.not.stringContaining(TOKEN)]);
  }
  expect((await init('--secret', 'ANTHROPIC_API_KEY')).code).toBe(2);
  expect((await init('--secret', 'HF_TOKEN', '--code', 'code')).err).toContain('upstream/.env');
  expect(filesWithToken(lab)).toEqual([]);
});

it('says which variable is missing: before a run, and by pausing in a lab that is up', async () => {
  const lab = newLab();
  await lab.init('--secret', 'HF_TOKEN', '--involvement', 'autonomous');
  expect(await lab.attempt('run')).toMatchObject({
    code: 3,
    err: expect.stringContaining('HF_TOKEN'),
  });

  await lab.replab('up');
  const status = JSON.parse((await lab.attempt('run', '--json')).out);
  expect(status).toMatchObject({ status: 'paused', reason: expect.stringContaining('HF_TOKEN') });
  await lab.replab('down');
  expect(turns(JSON.parse((await lab.start(['run', '--json'], { env }).ended).out))).toEqual(
    USUAL_TURNS,
  );
});
