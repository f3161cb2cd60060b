import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { CLAIMS } from './support/agent.ts';
import { newLab, NO_PDFS, runAutonomously, turns, until, USUAL_TURNS } from './support/lab.ts';

const HANGS_ONCE = {
  'execute:*': `if [ -e code/half.txt ]; then cp $REPLAB_SCRATCH/weights code; usual; else
    echo Fetched > $REPLAB_SCRATCH/weights
    echo Half | put code/half.txt; echo Mine > plan/plan.md; echo Working; sleep 600; fi`,
};

async function givenHangingSession({ twists = HANGS_ONCE, flags = [], env = {} } = {}) {
  const lab = newLab({ twists });
  await lab.init('--involvement', 'autonomous', ...flags);
  const run = lab.start(['run'], { env });
  const logs = lab.start(['logs', '--follow']);
  await until(() => logs.said.out.includes('Working'));
  return { lab, run, logs };
}

it('stops a session at its time limit, keeps its files, and asks a human in the end', async () => {
  const { lab, status } = await runAutonomously({
    settings: `${NO_PDFS}[sessions]\ntimeout_minutes = 0.03\n`,
    twists: { 'plan:*': 'while true; do echo Busy; sleep 0.1; done' },
  });
  expect(status).toMatchObject({ checkpoint: 'help', reason: expect.stringContaining('limit') });
  expect(lab.read('plan/seen/plan-4.brief')).toMatch(
    /## Unfinished work[^]*plan\/seen\/plan-3\.brief \(new\)/,
  );
});

it('stops a session that has gone silent, and not one that keeps talking for longer', async () => {
  const { status } = await runAutonomously({
    settings: `${NO_PDFS}[sessions]\ncommand_idle_minutes = 0.05\n`,
    twists: {
      'execute:*:1': 'sleep 600',
      'execute:*:2': 'for beat in $(seq 20); do echo $beat; sleep 0.2; done; usual',
    },
  });
  expect(status.sessions.filter(({ role }) => role === 'ra')).toMatchObject([
    { outcome: 'invalid', summary: expect.stringContaining('of silence') },
    { outcome: 'done' },
  ]);
});

it.each(['SIGINT', 'SIGKILL'])(
  'keeps the files and the transcript of a session whose runner got %s',
  async (signal) => {
    const { lab, run, logs } = await givenHangingSession();
    run.child.kill(signal);
    await run.ended;

    expect(turns(await lab.json('run'))).toEqual(USUAL_TURNS);
    expect(lab.git('log', '--format=%s', 'code/half.txt')).toBe(
      '[ra] Phase 1 (add): INTERRUPTED, 3 files kept',
    );
    expect(lab.read('code/weights')).toBe('Fetched\n');
    expect(lab.read('plan/plan.md')).toBe('Add up.\n');
    expect(lab.read('code/seen/execute-1.brief')).toMatch(
      /## Unfinished work[^]*code\/half\.txt \(new\)[^]*Not kept:\s+- plan\/plan\.md/,
    );
    expect((await lab.replab('logs', '--role', 'ra')).out).toMatch(/interrupted\)\nWorking\n/);
    expect((await logs.ended).out.match(/Working/g)).toHaveLength(1);
    expect(readdirSync(join(lab.home, 'lab', 'sessions'))).toEqual([]);
  },
);

it("keeps the files of a session during which the lab's server went away", async () => {
  const { lab, run, logs } = await givenHangingSession();
  const isServer = (pid) => readFileSync(`/proc/${pid}/comm`, 'utf8').trim() === 'nats-server';
  process.kill(Number(lab.leftRunning().find(isServer)));
  await Promise.all([run.ended, logs.ended]);
  expect(turns(await lab.json('run'))).toEqual(USUAL_TURNS);
  expect(lab.git('log', '--format=%s', 'code/half.txt')).toContain('INTERRUPTED');
});

it("leaves a killed session's files for a runner that can check them for its secret", async () => {
  const env = { HF_TOKEN: 'a-dummy-token' };
  const { lab, run } = await givenHangingSession({ env, flags: ['--secret', 'HF_TOKEN'] });
  run.child.kill('SIGKILL');
  await run.ended;
  await lab.replab('up');
  expect((await lab.attempt('run')).code).toBe(3);
  await lab.replab('down');
  expect((await lab.start(['run'], { env }).ended).code).toBe(0);
  expect(lab.git('log', '--format=%s', 'code/half.txt')).toContain('INTERRUPTED');
});

it('does not let an interrupted session change frozen claims', async () => {
  const { lab, run } = await givenHangingSession({
    twists: { 'review:*': "sed -i 's/12.0/99/' plan/claims.toml; echo Working; sleep 600" },
  });
  run.child.kill('SIGINT');
  await run.ended;
  expect(lab.subjects().at(-1)).toContain('review: INTERRUPTED');
  expect(lab.read('plan/claims.toml')).toBe(CLAIMS);
});

it('keeps the transcript of a cancelled session, and none of its files', async () => {
  const { lab, run } = await givenHangingSession();
  await lab.replab('cancel');
  await run.ended;
  expect(await lab.events('--type', 'transcript')).toHaveLength(1);
  expect((await lab.replab('logs', '--last')).out).toMatch(
    /^── Session \d+: Phase 1.*\nWorking\n$/,
  );
  expect(lab.has('code/half.txt')).toBe(false);
});
