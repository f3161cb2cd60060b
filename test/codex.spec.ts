// The real Codex and Claude Code binaries, through the built CLI. Only the models are scripted.
import { expect, it, onTestFinished } from 'vitest';
import { CLAIMS } from './support/agent.ts';
import { newLab, NO_PDFS, turns, USUAL_TURNS } from './support/lab.ts';
import { startResponses } from './support/scripted-responses.ts';
import { startUpstream } from './support/scripted-upstream.ts';

const end = (outcome, more = {}) => ({
  '/session/outcome.json': JSON.stringify({ outcome, summary: 'Scripted', ...more }),
});

/** The files that the model writes at each step. */
const FILES = {
  plan: { 'plan/plan.md': 'Add up.', 'plan/claims.toml': CLAIMS, ...end('done') },
  workplan: {
    'plan/workplan.md': 'One phase.',
    ...end('done', { phases: [{ id: 'add', title: 'Add up' }] }),
  },
  execute: {
    'reproduce.sh': `mkdir -p results\nawk '{ n += 2 * $1 } END { print "{\\"total\\": " n "}" }' data/samples.txt > results/total.json`,
    'reports/add.md': '# Summary\n# Method\n# Results\n# Deviations',
    ...end('done'),
  },
  review: { 'reviews/add.md': 'Good.', ...end('approve') },
  synthesis: { 'final/report.tex': 'It holds.', ...end('done') },
  'peer-review': { 'peer-review/review.md': 'Sound.', ...end('accept', { grade: 'A' }) },
};
const stepIn = (brief) => /^- Step: (\S+)/m.exec(brief)[1];

async function upstreams() {
  const asked = new Set();
  const openai = await startResponses(({ userText, tools, results, body }) => {
    const step = stepIn(userText);
    const hasShell = tools.includes('exec_command');
    asked.add(`${step}: openai ${body.model}${hasShell ? ' with a shell' : ''}`);
    const [path, content] = Object.entries(FILES[step])[results.length] ?? [];
    if (!path) return { text: 'Done.' };
    if (!hasShell) return { tool: 'mcp__files__write_file', input: { path, content } };
    const cmd = `mkdir -p "$(dirname ${path})"; cat > ${path} <<'END'\n${content}\nEND`;
    return { tool: 'exec_command', input: { cmd } };
  });
  const anthropic = await startUpstream(({ firstUserText, turn, body }) => {
    const step = stepIn(firstUserText);
    asked.add(`${step}: anthropic ${body.model}`);
    const tools = Object.entries(FILES[step]).map(([path, content]) => ({
      name: 'Write',
      input: { file_path: path.replace(/^(?!\/)/, '/workspace/'), content },
    }));
    return turn === 0 ? { tools } : { text: 'Done.' };
  });
  onTestFinished(() => openai.close());
  onTestFinished(() => anthropic.close());
  return {
    asked,
    served: () => openai.tokensServed() + anthropic.tokensServed(),
    openai: { OPENAI_API_KEY: openai.key, OPENAI_BASE_URL: openai.url },
    anthropic: { ANTHROPIC_API_KEY: anthropic.key, ANTHROPIC_BASE_URL: anthropic.url },
  };
}

function init(lab, ...agents) {
  const inputs = ['--paper', 'paper.md', '--data', 'samples.txt', '--scope', 'The total'];
  const flags = agents.flatMap((agent) => ['--agent', agent]);
  return lab.replab('init', ...inputs, '--name', 'study', '--involvement', 'autonomous', ...flags);
}

it("takes a replication to its verdicts with Codex, once it has OpenAI's key", async () => {
  const { asked, served, openai, anthropic } = await upstreams();
  const lab = newLab({ settings: `${NO_PDFS}[sessions]\nmodel = "gpt-6-sol"\n` });
  await init(lab, 'codex');
  const refused = await lab.start(['run'], { env: anthropic }).ended;
  expect([refused.code, refused.err]).toEqual([3, expect.stringContaining('OPENAI_API_KEY')]);

  const status = JSON.parse((await lab.start(['run', '--json'], { env: openai }).ended).out);
  expect(turns(status)).toEqual(USUAL_TURNS);
  expect(status).toMatchObject({
    claims: [{ measured: 12, verdict: 'replicated' }],
    budgets: { tokens_used: served() },
  });
  expect([...asked]).toEqual([
    'plan: openai gpt-6-sol',
    'workplan: openai gpt-6-sol',
    'execute: openai gpt-6-sol with a shell',
    'review: openai gpt-6-sol',
    'synthesis: openai gpt-6-sol',
    'peer-review: openai gpt-6-sol with a shell',
  ]);
});

it("has another vendor's model review the work", async () => {
  const { asked, served, openai, anthropic } = await upstreams();
  const lab = newLab({
    settings: `${NO_PDFS}[sessions]\nmodel = "worker"\n[roles.reviewer]\nmodel = "referee"\n`,
    env: { ...openai, ...anthropic },
  });
  await init(lab, 'claude-code', 'reviewer=codex');
  const status = await lab.json('run');

  expect([turns(status), status.budgets.tokens_used]).toEqual([USUAL_TURNS, served()]);
  expect([...asked]).toEqual([
    ...['plan', 'workplan', 'execute', 'review', 'synthesis'].map(
      (step) => `${step}: anthropic worker`,
    ),
    'peer-review: openai referee with a shell',
  ]);
  const started = await lab.events('--type', 'session.started');
  expect(started.slice(-2).map(({ data }) => data.agent)).toMatchObject([
    { driver: 'claude-code', model: 'worker' },
    { driver: 'codex', model: 'referee' },
  ]);
});
