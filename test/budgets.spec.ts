import { describe, expect, it, onTestFinished } from 'vitest';
import { newLab, NO_PDFS, runAutonomously, turns, until, USUAL_TURNS } from './support/lab.ts';
import { startUpstream } from './support/scripted-upstream.ts';

/** About 1,000 tokens a reply. */
const LONG_REPLY = { text: 'word '.repeat(780) };
const NO_RETRIES = `${NO_PDFS}[sessions]\nretry_minutes = 0\n`;

async function model(script = () => LONG_REPLY) {
  const upstream = await startUpstream(script, { scriptEverything: true });
  onTestFinished(() => upstream.close());
  return { upstream, env: { ANTHROPIC_API_KEY: upstream.key, ANTHROPIC_BASE_URL: upstream.url } };
}

/** It takes no notice of a refusal. */
const LOOP = 'echo Begun | put code/begun.txt; while true; do ask_model || true; done';
const LOOPS_ONCE = { 'execute:*': `if [ -e code/begun.txt ]; then usual; else ${LOOP}; fi` };

describe('an agent that loops on the model under a budget of 10,000 tokens', () => {
  it('is stopped within one request, keeps its work, and goes on once the budget is raised', async () => {
    const { upstream, env } = await model();
    const { lab, status, err } = await runAutonomously(
      { env, twists: LOOPS_ONCE },
      ...['--token-budget', '10,000'],
    );
    const perRequest = upstream.tokensServed() / upstream.requests.length;
    expect(upstream.requests).toHaveLength(Math.ceil(10_000 / perRequest));
    expect(status).toMatchObject({
      checkpoint: 'budget',
      budgets: { tokens_used: upstream.tokensServed() },
    });
    expect(err.match(/Warning: \d+% of the token budget/g)).toEqual([
      expect.stringMatching(/8\d%/),
    ]);
    expect(lab.git('log', '--format=%s', 'code/begun.txt')).toMatch(/^\[ra\] Phase 1.*INTERRUPTED/);
    expect((await lab.attempt('approve', '--phase', 'budget')).err).toContain('replab budget');

    expect(await lab.json('budget', '--token-budget', '9k')).toMatchObject({
      checkpoint: 'budget',
    });
    await lab.replab('budget', '--token-budget', '1M');
    const end = await lab.json('run');
    expect(turns(end)).toEqual(USUAL_TURNS);
    expect(lab.read('code/seen/execute-1.brief')).toMatch(
      /## Unfinished work[^]*budget[^]*code\/begun\.txt \(new\)/,
    );
  });

  it('is still stopped within one request after its runner is killed and restarted', async () => {
    const { upstream, env } = await model(async () => {
      if (upstream.requests.length !== 6) return LONG_REPLY;
      run.child.kill('SIGKILL');
      return { status: 500, error: 'Nobody hears this.' };
    });
    const lab = newLab({ env, twists: { 'execute:*': LOOP } });
    await lab.init('--involvement', 'autonomous', '--token-budget', '10,000');
    const run = lab.start(['run']);
    await run.ended;
    const perRequest = upstream.tokensServed() / 5;

    const status = await lab.json('run');
    expect(status).toMatchObject({
      checkpoint: 'budget',
      budgets: { tokens_used: upstream.tokensServed() },
    });
    expect(upstream.tokensServed()).toBe(Math.ceil(10_000 / perRequest) * perRequest);
  });
});

it.each([
  ['with no lab up', [], 'code/seen/execute-1.brief'],
  ['in a lab that is up, where the raise has passed it', ['up'], 'comments'],
])(
  'lets a script approve the checkpoint after raising the budget, %s',
  async (_, before, heard) => {
    const { env } = await model();
    const twists = { 'execute:*': 'ask_model; ask_model; usual' };
    const { lab } = await runAutonomously({ env, twists }, '--token-budget', '5');
    for (const command of before) await lab.replab(command);
    const { checkpoint } = await lab.json('budget', '--token-budget', '1M');
    expect(checkpoint).toBe(before.length > 0 ? null : 'budget');
    await lab.replab('approve', '--phase', 'budget', '-m', 'Be brief.');
    expect(turns(await lab.json('run'))).toEqual(USUAL_TURNS);
    expect(lab.git('grep', 'Be brief', heard)).toContain('Be brief.');
  },
);

it('reports on the finished phases, and not on half-written code, when the budget is not raised', async () => {
  const { env } = await model();
  const phases = ', "phases": [{"id": "add", "title": "Add"}, {"id": "more", "title": "More"}]';
  const twists = {
    'workplan:*': `usual; finish done Two '${phases}'`,
    'execute:more:*': `echo 'sh code/unwritten.sh' >> reproduce.sh; ${LOOP}`,
  };
  const { lab } = await runAutonomously({ env, twists }, '--token-budget', '5');
  expect(lab.read('reproduce.sh')).toContain('unwritten');
  await lab.replab('reject', '--phase', 'budget', '-m', 'Enough.');
  expect(await lab.json('run')).toMatchObject({ status: 'completed', result: 'replicated' });
  expect(lab.has('code/begun.txt')).toBe(false);
});

it('charges each of several sessions at once to its own replication', async () => {
  let bothAsking;
  const together = new Promise((resolve) => (bothAsking = resolve));
  const { upstream, env } = await model(async () => {
    if (upstream.requests.length === 2) bothAsking();
    await together;
    return LONG_REPLY;
  });
  const lab = newLab({ env, twists: { 'plan:*': 'while ask_model; do :; done; false' } });
  const budgets = { small: 3000, large: 6000 };
  for (const [name, tokens] of Object.entries(budgets)) {
    await lab.init('--name', name, '--token-budget', String(tokens));
  }
  await lab.replab('up');
  const ends = await Promise.all(Object.keys(budgets).map((name) => lab.json('run', name)));
  const perRequest = upstream.tokensServed() / upstream.requests.length;
  expect(ends.map((end) => end.budgets.tokens_used)).toEqual(
    Object.values(budgets).map((tokens) => Math.ceil(tokens / perRequest) * perRequest),
  );
});

it('holds a budget in dollars at the listed price', async () => {
  const { upstream, env } = await model();
  const price = 'input = 1000\noutput = 1000\ncache_write = 1000\ncache_read = 0\n';
  const { lab, status } = await runAutonomously(
    { env, settings: `${NO_PDFS}[prices.m]\n${price}`, twists: LOOPS_ONCE },
    ...['--cost-budget', '2.50'],
  );
  expect(upstream.requests).toHaveLength(3);
  expect(status.budgets).toMatchObject({
    cost_used: upstream.tokensServed() / 1000,
    cost_known: true,
  });
  expect((await lab.replab('status')).out).toContain('replab budget study --cost-budget N');
});

it('shows the cost of a model that has no price as unknown', async () => {
  const { env } = await model();
  const lab = newLab({ env, twists: { 'plan:*': 'ask_model; usual' } });
  await lab.init();
  expect(await lab.json('run')).toMatchObject({
    budgets: { cost_known: false },
    unpriced_models: ['m'],
  });
  const { out } = await lab.replab('status');
  expect(out).toMatch(/Cost +unknown: \[prices\] in replab.toml lacks m\n/);
});

it('pauses when the key is refused, stops an agent that keeps asking, and goes on with a good key', async () => {
  const { upstream, env } = await model();
  const { lab, code, status } = await runAutonomously({
    env: { ...env, ANTHROPIC_API_KEY: 'a-wrong-key' },
    twists: { 'execute:*': 'until ask_model; do :; done; usual' },
  });
  expect([code, status.status, turns(status)]).toEqual([3, 'paused', USUAL_TURNS.slice(0, 2)]);
  expect(status.reason).toContain('ANTHROPIC_API_KEY');

  const { out } = await lab.start(['run', '--json'], { env: { ANTHROPIC_API_KEY: upstream.key } })
    .ended;
  expect(turns(JSON.parse(out))).toEqual(USUAL_TURNS);
});

it('pauses in an outage, however often, and resumes by itself with no attempt used', async () => {
  const { upstream, env } = await model(() =>
    upstream.requests.length > 4 ? LONG_REPLY : { status: 429, error: 'Slow down.' },
  );
  const lab = newLab({ env, settings: NO_RETRIES, twists: { 'plan:*': 'ask_model; usual' } });
  await lab.init();
  const run = lab.start(['run', '--json']);
  // The first wait runs out. The later ones are longer, and `resume` cuts them short.
  for (const outages of [2, 3, 4]) {
    await until(() => run.said.err.split('tries again by itself').length > outages);
    expect(await lab.json('status')).toMatchObject({
      status: 'paused',
      reason: expect.stringContaining('Slow down.'),
      retry_at: expect.any(String),
    });
    await lab.replab('resume');
  }
  const { code, out } = await run.ended;
  expect(code).toBe(0);
  expect(JSON.parse(out)).toMatchObject({
    checkpoint: 'plan',
    sessions: [{ attempt: 1, outcome: 'done' }],
  });
});

it('says at once that the model cannot be reached, while the agent is still trying', async () => {
  const { upstream, env } = await model();
  await upstream.close();
  const lab = newLab({ env, twists: { 'plan:*': 'ask_model || sleep 600' } });
  await lab.init();
  const run = lab.start(['run']);
  await run.says('Check the network');
  expect(run.said.err).not.toContain('interrupted');
});
