import { expect, it } from 'vitest';
import { newLab, runAutonomously, until } from './support/lab.ts';

it('prints each session under a heading, with no control codes, and shows none to another role', async () => {
  const search = 'grep -rs "private [t]hought" /workspace /session /prompts /scratch /tmp ~';
  const { lab } = await runAutonomously({
    twists: {
      'execute:*': String.raw`usual; echo private "thought"; printf '10%%\r100%%\n\033[2Jé' >&2`,
      'peer-review:*': `usual; ${search} > peer-review/found || true`,
    },
  });
  expect(lab.read('peer-review/found')).toBe('');

  const { out } = await lab.replab('logs');
  expect(out.match(/^── Session \d+: /gm)).toHaveLength(6);
  const [heading, ...lines] = (await lab.replab('logs', '--role', 'Assistant')).out.split('\n');
  expect(heading).toMatch(/Phase 1 \(add\) \(ra, attempt 1, .*, done\)$/);
  expect(lines.sort()).toEqual(['', '100%', 'private thought', 'é']);

  const session = (await lab.json('status')).sessions[2].event;
  const records = (await lab.replab('logs', '--session', String(session), '--json')).out
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(records).toContainEqual({
    session,
    role: 'ra',
    step: 'execute',
    phase: 'add',
    attempt: 1,
    line: '\x1b[2Jé',
  });
  expect(await lab.attempt('logs', '--session', '1')).toMatchObject({
    code: 2,
    err: expect.stringContaining(`${session}, `),
  });
});

it('follows from before the first session to the end, with each line once and in order', async () => {
  const lab = newLab({ twists: { 'execute:*': 'seq 200000; usual' } });
  await lab.init('--involvement', 'autonomous');
  const logs = lab.start(['logs', '--follow']);
  await logs.says('no session yet');
  await lab.replab('run');
  const { code, out } = await logs.ended;
  const numbers = out.split('\n').filter((line) => /^\d+$/.test(line));
  expect([code, numbers.length]).toEqual([0, 200_000]);
  expect(numbers.every((line, index) => Number(line) === index + 1)).toBe(true);
});

it('says, while it follows, how a session ended', async () => {
  const lab = newLab({ twists: { 'plan::1': 'echo Working; sleep 600' } });
  await lab.init();
  const [run, logs] = [lab.start(['run']), lab.start(['logs', '--follow'])];
  await until(() => logs.said.out.includes('Working'));
  run.child.kill('SIGINT');
  await run.ended;
  await until(() => /Working\n── Session \d+ ended: interrupted\n/.test(logs.said.out));

  await lab.replab('cancel');
  await logs.ended;
  expect((await lab.replab('logs')).out).not.toContain('ended:');
});

it('says, while it follows, that the lab waits for the human', async () => {
  const lab = newLab();
  await lab.init();
  await lab.replab('run');
  const logs = lab.start(['logs', '--follow']);
  await logs.says('waits for you at the checkpoint "plan"');
  await lab.replab('cancel');
  expect((await logs.ended).code).toBe(0);
});
