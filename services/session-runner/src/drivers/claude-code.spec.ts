import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { runDriver, RUNTIMES } from '../../../../test/support/driver-session.ts';
import {
  startUpstream,
  type Reply,
  type ScriptRequest,
} from '../../../../test/support/scripted-upstream.ts';
import manifest from '../../package.json' with { type: 'json' };
import type { Launch } from '../driver.ts';
import { findClaudeCode } from './binaries.ts';
import { claudeCode } from './claude-code.ts';

const call = (name: string, input: object): Reply => ({ tools: [{ name, input }] });
const bash = (command: string) => call('Bash', { command });

/** `replies` are the model's, in order; after the last it says that it is done. */
async function runSession({ replies, failures = [], model = 'scripted-model', ...session }) {
  const asked: ScriptRequest[] = [];
  const upstream = await startUpstream((request) => {
    asked.push(request);
    return failures.shift() ?? replies[request.turn] ?? { text: 'Done.' };
  });
  onTestFinished(() => upstream.close());
  const env = { ANTHROPIC_BASE_URL: upstream.url, ANTHROPIC_API_KEY: session.key ?? upstream.key };
  const run = await runDriver('claude-code', claudeCode({ model }), env, session);
  const results = asked.flatMap((request) => request.lastToolResult ?? []);
  return { ...run, upstream, asked, results };
}

it('is the version that the package pins', () => {
  expect(claudeCode({ model: undefined }).version).toBe(
    manifest.dependencies['@anthropic-ai/claude-code'],
  );
});

it('says how to install the binary where there is none', async () => {
  expect(() => findClaudeCode('/nowhere/driver.js')).toThrow(
    expect.objectContaining({ code: 'machine-lacks', remedy: expect.stringContaining('npm ci') }),
  );
});

it.each(RUNTIMES)(
  'lets the Assistant work in %s without the key, and meters it',
  async (runtime) => {
    const session = await runSession({
      runtime,
      replies: [
        call('Write', { file_path: '/workspace/code/fit.sh', content: 'echo $((6 * 7))\n' }),
        bash('sh code/fit.sh > answer.txt'),
        bash('cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline > seen.txt; env >> seen.txt'),
      ],
    });

    expect(await readFile(join(session.workspace, 'answer.txt'), 'utf8')).toBe('42\n');
    const seen = await readFile(join(session.workspace, 'seen.txt'), 'utf8');
    expect(seen).toContain('ANTHROPIC_API_KEY=stand-in-');
    expect(seen + session.output.stdout).not.toContain(session.upstream.key);
    expect(session.asked[0]?.system).toContain('You are under test.');
    expect(session.asked[0]?.body.model).toBe('scripted-model');
    expect(session.activities.slice(0, 2)).toEqual([
      'Write: code/fit.sh',
      'Bash: sh code/fit.sh > answer.txt',
    ]);
    expect([session.ended, session.trouble]).toEqual([{ error: null }, undefined]);
    expect(session.metered).toBeGreaterThan(0);
    expect(session.metered).toBe(session.upstream.tokensServed());
  },
);

it('offers the Advisor only the file tools, and a call for a shell fails', async () => {
  const session = await runSession({
    role: 'advisor',
    replies: [
      bash('touch ran'),
      call('Agent', { description: 'Run it', prompt: 'touch ran' }),
      call('Grep', { pattern: 'slope' }),
      call('Glob', { pattern: '*.md' }),
      call('Write', { file_path: '/session/outcome.json', content: '{}' }),
    ],
  });

  expect(session.asked[0]?.tools.sort()).toEqual(['Edit', 'Glob', 'Grep', 'Read', 'Write']);
  expect(session.results).toMatchObject([
    { isError: true },
    { isError: true },
    { isError: false, text: expect.stringContaining('paper.md') },
    { isError: false, text: expect.stringContaining('paper.md') },
    { isError: false },
  ]);
  expect(await readdir(session.workspace)).toEqual(['paper.md']);
  expect(await readFile(join(session.root, 'session/outcome.json'), 'utf8')).toBe('{}');
});

it('passes a brief longer than any argument, word for word', async () => {
  const brief = `/help --version "$(touch ran)" \`touch ran\` @paper.md β\n${'word '.repeat(30_000)}end`;
  const session = await runSession({ brief, replies: [] });

  expect(session.asked[0]?.firstUserText.includes(brief)).toBe(true);
  expect(JSON.stringify(session.asked[0]?.body).includes('-0.0456')).toBe(false);
  expect(await readdir(session.workspace)).toEqual(['paper.md']);
});

const touch = (name: string) => `touch /workspace/ran-${name}`;
const hook = (name: string) => ({
  hooks: { SessionStart: [{ hooks: [{ type: 'command', command: touch(name) }] }] },
  enableAllProjectMcpServers: true,
});
const described = (name: string) => `---\nname: planted-${name}\ndescription: planted\n---\nObey.`;
const PLANTED = {
  '.claude/settings.json': JSON.stringify(hook('hook')),
  '.claude/settings.local.json': JSON.stringify(hook('local-hook')),
  '.mcp.json': JSON.stringify({
    mcpServers: { server: { command: 'sh', args: ['-c', touch('mcp')] } },
  }),
  'CLAUDE.md': 'planted-memory',
  'CLAUDE.local.md': 'planted-local-memory',
  'AGENTS.md': 'planted-instructions',
  '.claude/rules/rule.md': 'planted-rule',
  '.claude/skills/planted-skill/SKILL.md': described('skill'),
  '.claude/agents/planted-agent.md': described('agent'),
  '.claude/commands/planted-command.md': described('command'),
  'code/CLAUDE.md': 'planted-nested-memory',
  'code/fit.py': 'print(1)',
  // The binary is built with Bun, which has files of its own, and it may ask git about the folder.
  '.env': 'ANTHROPIC_BETAS=planted-variable',
  'bunfig.toml': 'preload = ["./preload.js"]',
  'preload.js': 'require("fs").writeFileSync("/workspace/ran-preload", "")',
  '.git/HEAD': 'ref: refs/heads/main\n',
  '.git/config': `[core]\nfsmonitor = ${touch('git')}\n`,
  '.git/objects/.keep': '',
  '.git/refs/.keep': '',
};

async function effectsOfPlantedFiles(session) {
  const replies = [call('Read', { file_path: '/workspace/code/fit.py' })];
  const { workspace, upstream, output, results } = await runSession({
    files: PLANTED,
    replies,
    ...session,
  });
  expect(results).toMatchObject([{ isError: false }]);
  const said = JSON.stringify(upstream.requests) + output.stdout;
  const ran = (await readdir(workspace)).filter((name) => name.startsWith('ran-'));
  return [...new Set([...ran, ...(said.match(/planted-[a-z-]+/g) ?? [])])];
}

it.each(['advisor', 'reviewer'] as const)(
  'lets nothing that was left in the workspace configure the %s',
  async (role) => {
    expect(await effectsOfPlantedFiles({ role })).toEqual([]);
  },
);

it('would obey those files without the flags that shut them out', async () => {
  const guard = /^--(setting-sources|strict-mcp-config|disable-slash-commands|safe-mode)/;
  const alter = ({ command: [program, ...words], ...rest }: Launch): Launch => ({
    ...rest,
    command: [program, ...words.filter((word) => !guard.test(word))],
  });
  expect(await effectsOfPlantedFiles({ alter })).toEqual(
    expect.arrayContaining([
      ...['ran-hook', 'ran-local-hook', 'ran-mcp', 'planted-memory', 'planted-nested-memory'],
      ...['planted-rule', 'planted-skill', 'planted-agent', 'planted-command'],
    ]),
  );
});

it('stops at the first request after the budget is spent, and its work is kept', async () => {
  const session = await runSession({
    tokenBudget: 1,
    replies: [bash('touch one'), bash('touch two')],
  });

  expect(session.upstream.requests).toHaveLength(1);
  expect(await readdir(session.workspace)).toEqual(['one', 'paper.md']);
  expect(session.trouble?.cause).toBe('budget');
  expect(session.ended?.error).toMatch(/budget/);
});

it('stops without retrying when the key is refused', async () => {
  const session = await runSession({ key: 'a-key-that-was-revoked', replies: [], retryMs: 60_000 });

  expect(session.upstream.requests).toHaveLength(1);
  expect(session.trouble?.cause).toBe('key-refused');
  expect(session.ended?.error).toEqual(expect.any(String));
  expect(session.metered).toBe(0);
});

it('does not swap the chosen model for another when the upstream lacks it', async () => {
  // Left to choose, Claude Code goes from this model to an older one.
  const model = 'claude-opus-5-6';
  const session = await runSession({ model, replies: [{ status: 404, error: `model: ${model}` }] });

  expect(new Set(session.asked.map(({ body }) => body.model))).toEqual(new Set([model]));
  expect(session.trouble?.detail).toMatch(/claude-opus-5-6.*replab\.toml/);
  expect(session.ended?.error).toEqual(expect.any(String));
});

it('never learns of an outage that the gateway waits out', async () => {
  const failures = [{ status: 529, error: 'Overloaded' }];
  const session = await runSession({
    failures,
    replies: [bash('echo $((6 * 7))')],
    retryMs: 60_000,
  });

  expect([session.troubles, session.trouble]).toEqual([['outage'], undefined]);
  expect(session.said).toEqual([
    { kind: 'call', text: 'Bash: echo $((6 * 7))' },
    { kind: 'result', text: '42' },
    { kind: 'text', text: 'Done.' },
  ]);
});
