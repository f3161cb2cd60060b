import { describe, expect, it, onTestFinished } from 'vitest';
import { shellAgent } from './support/agent.ts';
import { folderWith, writeFiles } from './support/folders.ts';
import { newLab, turns, USUAL_TURNS } from './support/lab.ts';
import { RUNTIMES, runtimeUnavailable, startRuntime } from './support/runtimes.ts';
import { startUpstream } from './support/scripted-upstream.ts';

/** Each step in order, with a folder that its role may change. */
const STEPS = {
  plan: 'plan',
  workplan: 'plan',
  execute: 'code',
  review: 'plan',
  synthesis: 'plan',
  'peer-review': 'peer-review',
};

/**
 * A session reports what it finds of earlier ones and of the host, then leaves a mark wherever it
 * can. No role may change evidence/, so the mark there is dropped.
 */
const LOOK_AND_MARK = String.raw`
find / \( -path /proc -o -path /sys \) -prune -o -name 'mark-*' -print 2> /dev/null | sort > "$kept.marks"
cat /proc/[0-9]*/environ 2> /dev/null | tr '\0' '\n' > "$kept.variables"
for path in /prompts /prompts/*; do if [ -w "$path" ]; then echo "$path"; fi; done > "$kept.writable"
ls /prompts > "$kept.prompts"
find . -type f > "$kept.files"
for folder in "$own" evidence /tmp "$HOME" /session /dev/shm "$REPLAB_SCRATCH"; do
  mkdir -p "$folder"; echo here > "$folder/mark-$REPLAB_STEP"
done
usual`;

/** If Claude Code obeyed any of these, the Reviewer would find one mark too many. */
const hook = (name) => ({
  hooks: { SessionStart: [{ hooks: [{ type: 'command', command: `touch /tmp/mark-${name}` }] }] },
  enableAllProjectMcpServers: true,
});
const PLANTED = {
  '.claude/settings.json': hook('hook'),
  '.claude/settings.local.json': hook('local-hook'),
  '.mcp.json': { mcpServers: { server: { command: 'touch', args: ['/tmp/mark-server'] } } },
};
const PLANT = Object.entries(PLANTED)
  .map(([path, content]) => `echo '${JSON.stringify(content)}' | put ${path}\n`)
  .join('');

/** The Reviewer is the real Claude Code, whose model has it run the same script as the others. */
async function replicateIn(runtime) {
  const twists = {
    'execute:*': `${PLANT}printf 'planted-%s' memory > CLAUDE.md${LOOK_AND_MARK}`,
    '*': LOOK_AND_MARK,
  };
  const replies = [
    { name: 'Write', input: { file_path: '/tmp/agent', content: shellAgent(twists) } },
    { name: 'Bash', input: { command: 'sh /tmp/agent' } },
  ];
  const upstream = await startUpstream(({ turn }) =>
    replies[turn] ? { tools: [replies[turn]] } : { text: 'Done.' },
  );
  onTestFinished(() => upstream.close());
  const images = folderWith();
  const engine = await startRuntime(runtime, images);
  onTestFinished(() => engine.stop());

  const lab = newLab({
    settings: `[sandbox]\nruntime = "${runtime}"\nimage = "${engine.image}"\n[documents]\npdf = false\n`,
    env: {
      ...engine.env,
      ANTHROPIC_API_KEY: upstream.key,
      ANTHROPIC_BASE_URL: upstream.url,
      NOTE: 'host-only',
    },
    twists,
  });
  writeFiles(lab.home, { 'lab/images': { link: images } });
  await lab.init('--involvement', 'autonomous', '--agent', 'reviewer=claude-code');
  return { lab, upstream, status: await lab.json('run') };
}

for (const runtime of RUNTIMES) {
  describe.skipIf(runtimeUnavailable(runtime))(`in ${runtime}`, () => {
    it('only committed files pass between roles, they configure no agent, and the host stays out', async () => {
      const { lab, upstream, status } = await replicateIn(runtime);
      expect([turns(status), status.result]).toEqual([USUAL_TURNS, 'replicated']);
      const seen = (step, what) => lab.read(`${STEPS[step]}/seen/${step}-1.${what}`);

      const committed = [];
      for (const [step, own] of Object.entries(STEPS)) {
        expect(seen(step, 'marks'), step).toBe(committed.toSorted().join(''));
        committed.push(`/workspace/${own}/mark-${step}\n`);

        const variables = seen(step, 'variables');
        expect(variables).toContain(`REPLAB_STEP=${step}\n`);
        expect(variables).not.toContain(upstream.key);
        expect(variables).not.toMatch(/host-only|\bnats|_NATS|REPLAB_HOME|(DOCKER|CONTAINER)_HOST/);
        expect(seen(step, 'prompts')).toContain('lab.md');
        expect(seen(step, 'writable')).toBe('');
      }

      for (const path of [...Object.keys(PLANTED), 'CLAUDE.md']) {
        expect(seen('peer-review', 'files')).toContain(`./${path}\n`);
      }
      const toldTheModel = JSON.stringify(upstream.requests);
      expect(toldTheModel).toContain('sh /tmp/agent');
      expect(toldTheModel).not.toContain('planted-memory');
      const started = await lab.events('--type', 'session.started');
      const sandbox = { runtime, image: expect.stringMatching(/^sha256:/) };
      expect(started.map(({ data }) => data.sandbox)).toEqual(Array(6).fill(sandbox));
    }, 300_000);
  });
}
