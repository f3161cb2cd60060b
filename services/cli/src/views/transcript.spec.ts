import { expect, it } from 'vitest';
import { Output } from '../terminal.ts';
import { readableView } from './transcript.ts';

it("marks where each tool's output starts, when several come together", () => {
  const content = ['a\nb', 'c'].map((text) => ({ type: 'tool_result', content: text }));
  const line = JSON.stringify({ type: 'user', message: { content } });
  const view = readableView(new Output({ isTTY: false }, {}), false);
  expect(view.line({ driver: 'claude-code' }, line)).toEqual(['  ┌ a', '  │ b', '  ┌ c']);
});
