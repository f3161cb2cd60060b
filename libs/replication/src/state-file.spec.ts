import { parse } from 'smol-toml';
import { expect, it } from 'vitest';
import { given } from '../../../test/support/story.ts';
import { stateFile } from './state-file.ts';

const read = ({ state }) => parse(stateFile(state));

it('holds the keys that scripts rely on', () => {
  const story = given('execute fit', { budgets: { tokens: 500_000, compute_hours: 50 } })
    .spend({ input_tokens: 127_000, cache_read_tokens: 9 })
    .session('wait')
    .job({ gpu_hours: 15 })
    .session('wait')
    .start();
  expect(read(story)).toMatchObject({
    project: { name: 'budworm', status: 'waiting_for_jobs' },
    execution: { current_phase: 'fit', phases_completed: ['tactical_workplan', 'data'] },
    budgets: { total_token_budget: 500_000, tokens_used: 127_000, cache_read_tokens: 9 },
    checkpoints: { required: ['plan', 'final'], awaiting_approval: false },
  });
  expect(read(story).pending_jobs).toEqual({
    [`job_${story.state.jobs[1].id}`]: { phase: 'fit', status: 'RUNNING', partition: 'gpu' },
  });
});

it('writes counts as integers, and hours and money as floats even when they are whole', () => {
  const { state } = given('plan', { budgets: { cost_usd: 40 } }).spend({ cost_usd: 0.1 });
  const text = stateFile(state);
  expect(text.split('\n').filter((line) => / = [\d.]+$/.test(line))).toEqual([
    'event = 4',
    'round = 1',
    'sessions = 0',
    'total_token_budget = 1000',
    'tokens_used = 0',
    'cache_read_tokens = 0',
    'total_compute_hours = 10.0',
    'compute_hours_used = 0.0',
    'total_cost_budget = 40.0',
    'cost_used = 0.1',
  ]);
});

it.each([
  ['plan', 'planning', 'plan', 'advisor'],
  ['checkpoint plan', 'awaiting_approval', 'plan', 'human'],
  ['workplan', 'executing', 'tactical_workplan', 'advisor'],
  ['execute data', 'executing', 'data', 'ra'],
  ['review data', 'executing', 'data', 'advisor'],
  ['verification', 'verifying', 'verification', 'lab'],
  ['synthesis', 'reviewing', 'synthesis', 'advisor'],
  ['peer-review', 'reviewing', 'peer-review', 'reviewer'],
  ['completed', 'completed', '', ''],
])('at %s shows the status %s', (place, status, current_phase, current_role) => {
  expect(read(given(place))).toMatchObject({
    project: { status },
    execution: { current_phase, current_role },
    pending_jobs: {},
    checkpoints: { awaiting_approval: status === 'awaiting_approval' },
  });
});

it('shows a pause and a cancellation', () => {
  expect(read(given('plan').pause()).project.status).toBe('paused');
  expect(read(given('plan').pause().cancel()).project.status).toBe('abandoned');
});

it.each([
  ['every-phase', ['plan', 'data', 'fit', 'final']],
  ['autonomous', []],
])('lists the checkpoints that %s requires', (involvement, required) => {
  expect(read(given('execute data', { involvement })).checkpoints.required).toEqual(required);
});

it('has the result, the verdicts and the peer review only once they exist', () => {
  const early = read(given('plan'));
  expect([early.project.result, early.peer_review]).toEqual([undefined, undefined]);
  expect(read(given('completed'))).toMatchObject({
    project: { result: 'replicated' },
    verdicts: { beta: 'replicated' },
    peer_review: { verdict: 'accept', grade: 'B+' },
  });
});

it("keeps a user's text as text", () => {
  const scope = 'β "雪" \\ \u0000\u007f\r\n"""\n[checkpoints]\nawaiting_approval = true';
  const { project, checkpoints } = read(given('plan', { scope }));
  expect([project.scope, checkpoints.awaiting_approval]).toEqual([scope, false]);
});
