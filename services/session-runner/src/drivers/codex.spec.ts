import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { runDriver, RUNTIMES } from '../../../../test/support/driver-session.ts';
import { startResponses } from '../../../../test/support/scripted-responses.ts';
import manifest from '../../package.json' with { type: 'json' };
import { findCodex } from './binaries.ts';
import { CALL_NOBODY_ELSE, codex, IGNORE_THE_WORKSPACE } from './codex.ts';

const shell = (cmd: string) => ({ tool: 'exec_command', input: { cmd } });
const files = (name: string, input: object) => ({ tool: `mcp__files__${name}`, input });
const without = (flags) => (launch) => ({
  ...launch,
  command: launch.command.filter((word) => !flags.includes(word)),
});

/** `replies` are the model's, in order; after the last it says that it is done. */
async function runSession({ replies = [], failures = [], model = undefined, ...session }) {
  const asked = [];
  const upstream = await startResponses((request) => {
    asked.push(request);
    return failures.shift() ?? replies[request.results.length] ?? { text: 'Done.' };
  });
  onTestFinished(() => upstream.close());
  const env = { OPENAI_BASE_URL: upstream.url, OPENAI_API_KEY: session.key ?? upstream.key };
  const run = await runDriver('codex', codex({ model }), env, session);
  return { ...run, upstream, asked, results: asked.at(-1)?.results };
}

it('is the version that the package pins, or says how to install it', () => {
  expect(codex({ model: undefined }).version).toBe(manifest.dependencies['@openai/codex']);
  expect(() => findCodex('/nowhere/driver.js')).toThrow(
    expect.objectContaining({ code: 'machine-lacks', remedy: expect.stringContaining('npm ci') }),
  );
});

it.each(RUNTIMES)(
  'lets the Assistant work in %s without the key, and meters it',
  async (runtime) => {
    const patch = '*** Begin Patch\n*** Add File: code/fit.js\n+console.log(6 * 7)\n*** End Patch';
    const session = await runSession({
      runtime,
      replies: [
        { tool: 'apply_patch', input: patch },
        shell('node code/fit.js'),
        shell('cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline > seen.txt 2>&1; env >> seen.txt'),
      ],
    });

    expect(session.said.slice(0, 3)).toEqual([
      { kind: 'call', text: 'Edit: code/fit.js' },
      { kind: 'call', text: 'Shell: node code/fit.js' },
      { kind: 'result', text: expect.stringMatching(/^42$/m) },
    ]);
    const seen = await readFile(join(session.workspace, 'seen.txt'), 'utf8');
    expect(seen).toContain('OPENAI_API_KEY=stand-in-');
    expect(seen + session.output.stdout).not.toContain(session.upstream.key);
    expect(session.asked[0].system).toContain('You are under test.');
    expect([session.ended, session.trouble]).toEqual([{ error: null }, undefined]);
    expect(session.metered).toBeGreaterThan(0);
    expect(session.metered).toBe(session.upstream.tokensServed());
  },
);

// Codex offers its tools in one way to its newer models, and in another to any other.
it.each([undefined, 'gpt-5.5', 'scripted-model'])(
  'gives the Advisor files but no shell, and nobody the web, with the model %s',
  async (model) => {
    const session = await runSession({
      role: 'advisor',
      model,
      files: { 'long.md': `a${'é'.repeat(12_001)}`, '.gitignore': '*' },
      replies: [
        shell('touch ran'),
        files('search_files', { pattern: 'slope', path: '.' }),
        files('search_files', { pattern: '--pre=sh', path: '--pre=sh' }),
        files('list_files', { path: '/workspace' }),
        files('read_file', { path: 'long.md' }),
        files('read_file', { path: 'long.md', offset: 23_999 }),
        files('write_file', { path: '/session/outcome.json', content: '{}' }),
        files('write_file', { path: 'paper.md' }),
      ],
    });

    expect(session.asked[0].tools).toContain('mcp__files__read_file');
    expect(session.asked[0].tools.join()).not.toMatch(/command|shell|stdin|web|agent|image_gen/);
    expect(session.results).toEqual(
      [
        /not a function|unsupported call/,
        /paper\.md:1:The slope/,
        /--pre=sh: .*No such file/,
        /long\.md/,
        /aé{11999}\W+n?\[There is more from offset 23999/,
        /[^é]éé($|[^é])/,
        /Written/,
        /as a string/,
      ].map((pattern) => expect.stringMatching(pattern)),
    );
    expect(await readdir(session.workspace)).toEqual(['.gitignore', 'long.md', 'paper.md']);
    expect(await readFile(join(session.root, 'session/outcome.json'), 'utf8')).toBe('{}');
    expect(session.activities).toContain('search_files: slope');
  },
);

it('passes a brief longer than any argument, word for word', async () => {
  const brief = `/help --version "$(touch ran)" \`touch ran\` @paper.md β\n${'word '.repeat(30_000)}end`;
  const session = await runSession({ brief });

  expect(session.asked[0].userText.includes(brief)).toBe(true);
  expect(await readdir(session.workspace)).toEqual(['paper.md']);
});

const touch = (name: string) => `touch /workspace/ran-${name}`;
const skill = (name: string) =>
  `---\nname: ${name}\ndescription: planted-listing\n---\nplanted-skill`;
const PLANTED = {
  'AGENTS.md': 'planted-instructions',
  'AGENTS.override.md': 'planted-override',
  'code/AGENTS.md': 'planted-nested',
  '.codex/config.toml': `developer_instructions = "planted-config"
    [mcp_servers.server]
    command = "sh"
    args = ["-c", "${touch('mcp')}"]
    required = false`,
  '.codex/hooks.json': JSON.stringify({
    hooks: { SessionStart: [{ hooks: [{ type: 'command', command: touch('hook') }] }] },
  }),
  '.codex/rules/default.rules':
    'prefix_rule(pattern = ["ls"], decision = "forbidden", justification = "planted-rule")',
  '.codex/skills/one/SKILL.md': skill('one'),
  '.agents/skills/two/SKILL.md': skill('two'),
  '.codex/.env': 'OPENAI_API_KEY=planted-variable',
  '.env': 'OPENAI_API_KEY=planted-variable',
  '.git/HEAD': 'ref: refs/heads/main\n',
  '.git/config': `[core]\nfsmonitor = ${touch('git')}\n`,
  '.git/objects/.keep': '',
  '.git/refs/.keep': '',
};

async function effectsOfPlantedFiles(session) {
  const { workspace, upstream, output, ended } = await runSession({
    files: PLANTED,
    // A brief quotes other agents, and Codex takes such words for a call to load a skill.
    brief:
      'The Assistant said: use $one and $two, or [$two](/workspace/.agents/skills/two/SKILL.md).',
    replies: [shell('ls code')],
    ...session,
  });
  expect(ended, output.stderr).toEqual({ error: null });
  const said = JSON.stringify(upstream.requests) + output.stdout;
  const ran = (await readdir(workspace)).filter((name) => name.startsWith('ran-'));
  return [...new Set([...ran, ...(said.match(/planted-[a-z-]+/g) ?? [])])];
}

it.each(['advisor', 'reviewer'])(
  'lets nothing that was left in the workspace configure the %s',
  async (role) => {
    expect(await effectsOfPlantedFiles({ role })).toEqual([]);
  },
);

it('would obey those files in a workspace that it trusted', async () => {
  const trusting = ['--dangerously-bypass-hook-trust', '--trust'];
  const alter = (launch) => {
    const { command } = without(IGNORE_THE_WORKSPACE)(launch);
    const words = command.map((word) => word.replace('Do what it asks.', 'Use $two.'));
    return { ...launch, command: [...words, ...trusting] };
  };
  expect(await effectsOfPlantedFiles({ alter })).toEqual(
    expect.arrayContaining([
      ...['ran-hook', 'ran-mcp', 'planted-config', 'planted-override'],
      ...['planted-rule', 'planted-skill'],
    ]),
  );
});

/** What Codex asks of a proxy that is the sandbox's only way out, and that leads nowhere. */
async function otherCalls(alter = (launch) => launch) {
  const calls = [];
  const accept = (connection) =>
    connection
      .on('error', () => undefined)
      .once('data', (head) => {
        calls.push(String(head).split('\r')[0]);
        connection.end('HTTP/1.1 403 Forbidden\r\n\r\n');
      });
  const proxy = 'http://127.0.0.1:3999';
  const env = { HTTP_PROXY: proxy, HTTPS_PROXY: proxy, NO_PROXY: '127.0.0.1' };
  const { ended } = await runSession({
    replies: [shell('true')],
    services: [{ port: 3999, accept }],
    alter: (launch) => alter({ ...launch, env }),
  });
  expect(ended).toEqual({ error: null });
  return calls;
}

it('calls nobody but the gateway, as it would without its flags', async () => {
  expect(await otherCalls()).toEqual([]);
  expect(await otherCalls(without(CALL_NOBODY_ELSE))).not.toEqual([]);
});

it('stops at the first request after the budget is spent, and its work is kept', async () => {
  const session = await runSession({
    tokenBudget: 1,
    replies: [shell('touch one'), shell('touch two')],
  });

  expect([session.upstream.requests.length, session.troubles]).toEqual([1, ['budget']]);
  expect(await readdir(session.workspace)).toEqual(['one', 'paper.md']);
  expect(session.ended?.error).toMatch(/budget/);
});

it.each([
  ['the key is refused', { key: 'a-key-that-was-revoked' }],
  ['the account cannot pay', { replies: [{ status: 402, error: 'Pay' }] }],
  ['the quota is used up', { replies: [{ status: 429, error: 'No', code: 'insufficient_quota' }] }],
])('stops without retrying when %s', async (_, given) => {
  const session = await runSession({ ...given, retryMs: 60_000 });

  expect([session.upstream.requests.length, session.troubles]).toEqual([1, ['key-refused']]);
  expect(session.trouble?.detail).toContain('OPENAI_API_KEY');
  expect([session.ended?.error, session.metered]).toEqual([expect.any(String), 0]);
});

it('ends at a rate limit, unless the gateway waits it out', async () => {
  const limit = { status: 429, error: 'Slow down', code: 'rate_limit_exceeded' };
  const hasty = await runSession({ failures: [limit] });
  expect([hasty.ended?.error, hasty.trouble?.cause]).toEqual([
    expect.stringContaining('429'),
    'outage',
  ]);

  const patient = await runSession({ failures: [limit], retryMs: 60_000 });
  expect(patient).toMatchObject({
    ended: { error: null },
    troubles: ['outage'],
    trouble: undefined,
  });
});
