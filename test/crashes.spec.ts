import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { newLab, turns, until, USUAL_TURNS } from './support/lab.ts';

const SEED = Number(process.env.CRASH_SEED ?? 2021);
const ROUNDS = Number(process.env.CRASH_ROUNDS ?? 2);

async function expectWhole(lab) {
  expect(turns(await lab.json('run'))).toEqual(USUAL_TURNS);
  const finished = lab.subjects().filter((subject) => !subject.includes('INTERRUPTED'));
  expect(finished.map((subject) => subject.replace(/:.*/, ''))).toEqual([
    '[init] Replicate Doubling works',
    '[advisor] Plan',
    '[advisor] Workplan',
    '[ra] Phase 1 (add)',
    '[advisor] Phase 1 review',
    '[lab] Verification',
    '[advisor] Final report',
    '[reviewer] Peer review',
    '[lab] Completed',
  ]);
  expect([lab.git('status', '--porcelain'), lab.has('.set-aside')]).toEqual(['', false]);
  const head = lab.git('rev-parse', 'HEAD');
  rmSync(lab.folder, { recursive: true });
  expect(await lab.json('rebuild')).toMatchObject([{ head }]);
}

function kill(pid) {
  try {
    process.kill(pid, 'SIGKILL');
  } catch {
    // It had ended by itself.
  }
}

const VICTIMS = {
  command: (_, child) => kill(child.pid),
  'command and its children': (_, child) => kill(-child.pid),
  everything: (lab, child) => [-child.pid, ...lab.leftRunning().map(Number)].forEach(kill),
};

it.for(Array.from({ length: ROUNDS }, (_, round) => SEED + round))(
  'loses no step and commits none twice, whenever run is killed (seed %i)',
  { timeout: 300_000 },
  async (seed) => {
    const lab = newLab();
    await lab.init('--involvement', 'autonomous');
    const blow = fc.record({
      lines: fc.integer({ min: 0, max: 3 }),
      delayMs: fc.integer({ min: 0, max: 300 }),
      victim: fc.constantFrom(...Object.keys(VICTIMS)),
    });
    let landed = 0;
    for (const { lines, delayMs, victim } of fc.sample(fc.noBias(blow), { seed, numRuns: 14 })) {
      const { child, said, ended } = lab.start(['run']);
      await until(() => child.exitCode !== null || said.err.split('\n').length > lines);
      // This is the moment of the crash, not a wait for anything.
      await setTimeout(delayMs);
      VICTIMS[victim](lab, child);
      const { code, err } = await ended;
      expect([0, null], err).toContain(code);
      if (code === 0) break;
      landed += 1;
    }
    expect(landed).toBeGreaterThan(2);
    await expectWhole(lab);
  },
);

it('hands its session back on Ctrl-C, and clears away what a killed run left', async () => {
  const lab = newLab({ twists: { 'plan:*': 'test -d comments || sleep 600; usual' } });
  await lab.init('--involvement', 'autonomous');
  for (const [signal, code] of [
    ['SIGINT', 130],
    ['SIGKILL', null],
  ]) {
    const run = lab.start(['run']);
    await run.says('Plan started');
    process.kill(-run.child.pid, signal);
    expect((await run.ended).code).toBe(code);
    await until(() => lab.leftRunning().length === 0);
  }
  await lab.replab('comment', 'Go.');
  const { sessions } = await lab.json('run');
  expect(sessions[0]).toMatchObject({ step: 'plan', attempt: 1, outcome: 'done' });
  const interruptions = await lab.events('--type', 'session.interrupted');
  expect(interruptions.map(({ data }) => data.cause)).toEqual(['stopped', 'lost']);
  expect(readdirSync(join(lab.home, 'lab', 'work'))).toEqual([]);
});

it('says so when its server dies, and the next run finishes', async () => {
  const lab = newLab({ twists: { 'workplan:*': 'sleep 1; usual' } });
  await lab.init('--involvement', 'autonomous');
  const run = lab.start(['run']);
  await run.says('Workplan started');
  kill(
    Number(
      lab
        .leftRunning()
        .find((pid) => readFileSync(`/proc/${pid}/comm`, 'utf8') === 'nats-server\n'),
    ),
  );
  expect(await run.ended).toMatchObject({ code: 3, err: expect.stringContaining('server ended') });
  await expectWhole(lab);
});

it('runs each session once when two terminals run the same replication', async () => {
  const lab = newLab();
  await lab.init('--involvement', 'autonomous');
  await Promise.all([lab.replab('run'), lab.replab('run')]);
  expect(await lab.events('--type', 'session.started')).toHaveLength(USUAL_TURNS.length);
  await expectWhole(lab);
});

it('says which process has the work when that one is suspended', async () => {
  const lab = newLab({ twists: { 'plan:*': 'sleep 600' } });
  await lab.init();
  const first = lab.start(['run']);
  await first.says('Plan started');
  first.child.kill('SIGSTOP');
  const second = lab.start(['run']);
  await second.says('is suspended');
  expect(second.said.err).toContain(`Process ${first.child.pid} `);
});
