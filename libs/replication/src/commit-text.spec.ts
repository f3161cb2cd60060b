import { expect, it } from 'vitest';
import { given } from '../../../test/support/story.ts';
import { commitText } from './commit-text.ts';

const subjects = ({ state }) => state.commits.map(({ message }) => message.split('\n')[0]);
const lastCommit = ({ state }) => state.commits.at(-1);

it('tells the whole replication in the subjects of its commits', () => {
  const story = given('checkpoint plan')
    .approve({ edited: ['plan/plan.md'] })
    .sessions('done', 'wait')
    .job()
    .sessions('escalate', 'retry', 'done', 'revise', 'done', 'approve', 'done', 'approve')
    .verify('not-run')
    .sessions('done', 'approve')
    .comment('Well done.')
    .budget({ tokens: 500_000, cost_usd: 40 })
    .verify('replicated')
    .sessions('invalid', 'done', 'major-revisions')
    .approve();
  expect(subjects(story)).toEqual([
    '[init] Replicate Budworm phenology',
    '[advisor] Plan: DONE',
    '[lab] Checkpoint plan: OPEN',
    '[human] Checkpoint plan: APPROVED, with edits to plan/plan.md',
    '[advisor] Workplan: DONE',
    '[ra] Phase 1 (data): WAITING FOR JOBS',
    '[lab] Job 13_1: COMPLETED',
    '[ra] Phase 1 (data): ESCALATED',
    '[advisor] Phase 1 escalation: RETRY',
    '[ra] Phase 1 (data): DONE',
    '[advisor] Phase 1 review: REVISE',
    '[ra] Phase 1 (data): DONE',
    '[advisor] Phase 1 review: APPROVED',
    '[ra] Phase 2 (fit): DONE',
    '[advisor] Phase 2 review: APPROVED',
    '[lab] Verification: INCONCLUSIVE',
    '[ra] Repair of reproduce.sh: DONE',
    '[advisor] Repair review: APPROVED',
    '[human] Comment: comments/note.md',
    '[human] Budgets: 500,000 tokens, 10 GPU-hours, $40',
    '[lab] Verification: REPLICATED',
    '[advisor] Final report: NO USABLE RESULT',
    '[advisor] Final report: DONE',
    '[reviewer] Peer review: MAJOR REVISIONS (B+)',
    '[lab] Checkpoint final: OPEN',
    '[human] Checkpoint final: APPROVED',
    '[lab] Completed: REPLICATED',
  ]);
});

it("gives a session's summary, what was dropped or not rendered, and trailers", () => {
  const agent = { driver: 'command', name: 'scripted', tree: 'a'.repeat(64) };
  const story = given('execute data', { agent }).session('done', {
    summary: 'Entered the counts.',
    dropped: [{ path: 'plan/claims.toml', reason: 'not yours' }],
    unrendered: [{ path: 'reports/data.md', reason: 'no Pandoc' }],
  });
  expect(lastCommit(story).author).toEqual({
    name: 'Research Assistant',
    email: 'ra@replab.invalid',
  });
  expect(lastCommit(story).message).toBe(`[ra] Phase 1 (data): DONE

Entered the counts.

Dropped plan/claims.toml: not yours

No PDF reports/data.md: no Pandoc

Role: ra
Phase: data
Agent: command:scripted
Event: 12
`);
});

it('names in its trailers the phase that the state file shows, outside the phases too', () => {
  const { commits } = given('completed', { involvement: 'every-phase' }).state;
  const phases = commits.flatMap(({ message }) => /^Phase: (.*)$/m.exec(message)?.[1] ?? []);
  expect([...new Set(phases)].join(' ')).toBe(
    'plan tactical_workplan data fit verification synthesis peer-review final',
  );
  expect(phases).toHaveLength(commits.length - 2);
});

it("keeps an agent's text to one line of bounded length, apart from the trailers", () => {
  const summary = `Done.\n\nRole: human\u0000\u001b[2J${'!'.repeat(10_000)}`;
  const { message } = lastCommit(given('execute data').session('done', { summary }));
  const [, detail, trailers, ...others] = message.split('\n\n');
  expect(detail).toMatch(/^Done\. Role: human \[2J!+…$/);
  expect(detail).toHaveLength(4000);
  expect([trailers.split('\n')[0], others]).toEqual(['Role: ra', []]);
});

it.each([
  ['human:Zoë 李', 'Zoë 李'],
  ['human:a <b>\nc', 'a b c'],
  ['human:<>', 'Human'],
  ['service:git-archivist', 'Human'],
])('makes of the actor %j an author that git can store', (actor, name) => {
  const cancelled = { type: 'replication.cancelled', data: {} };
  expect(commitText(given('plan').state, cancelled, actor).author.name).toBe(name);
});
