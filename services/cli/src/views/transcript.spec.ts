import { expect, it } from 'vitest';
import { Output } from '../terminal.ts';
import { readableView } from './transcript.ts';

it("marks where each tool's output starts, when several come together", () => {
  const content = ['a\nb', 'c'].map((text) => ({ type: 'tool_result', content: text }));
  const line = JSON.stringify({ type: 'user', message: { content } });
  const view = readableView(new Output({ isTTY: false }, {}), false);
  expect(view.line({ driver: 'claude-code' }, line)).toEqual(['  ┌ a', '  │ b', '  ┌ c']);
});

const ERROR = 'API Error: 402';
it.each([
  [
    'claude-code',
    { type: 'assistant', message: { content: [{ type: 'text', text: ERROR }] } },
    { type: 'result', subtype: 'success', is_error: true, result: ERROR },
  ],
  ['codex', { type: 'error', message: ERROR }, { type: 'turn.failed', error: { message: ERROR } }],
])('prints the error that ended %s once', (driver, ...lines) => {
  const view = readableView(new Output({ isTTY: false }, {}), false);
  expect(lines.flatMap((line) => view.line({ driver }, JSON.stringify(line)))).toEqual([ERROR]);
});
