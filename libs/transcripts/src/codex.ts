import { parseJson } from '@replab/contracts';
import { z } from 'zod';
import type { Said, Sign } from './meaning.ts';
import { activityOf, call, endedWith, saidIn, shortPath, text, ToolOutput } from './json-lines.ts';

const Failure = z.object({ message: text }).nullable().catch(null);

const Item = z.discriminatedUnion('type', [
  z.object({ type: z.literal('agent_message'), text }),
  z.object({ type: z.literal('error'), message: text }),
  z.object({
    type: z.literal('command_execution'),
    command: text,
    aggregated_output: text,
    exit_code: z.number().nullable().catch(null),
  }),
  z.object({
    type: z.literal('file_change'),
    changes: z.array(z.object({ path: text })),
    status: text,
  }),
  z.object({
    type: z.literal('mcp_tool_call'),
    tool: text,
    arguments: z.object({ pattern: text, path: text }).nullable().catch(null),
    result: z.object({ content: ToolOutput }).nullable().catch(null),
    error: Failure,
  }),
]);
type Item = z.infer<typeof Item>;

const Line = z.discriminatedUnion('type', [
  z.object({ type: z.literal(['item.started', 'item.completed']), item: Item }),
  z.object({ type: z.literal('error'), message: text }),
  z.object({ type: z.literal('turn.completed') }),
  z.object({ type: z.literal('turn.failed'), error: Failure }),
]);
type Line = z.infer<typeof Line>;

export const CODEX_FAILED = 'Codex failed.';

/** Codex shows each command as it handed it to a login shell. */
const SHELL_WRAPPER = /^\S*sh -l?c (?:'(?<quoted>[^']*)'|(?<bare>[^\s'"]+))$/;

/** What a line of `codex exec --json` means. A line of any other kind means nothing. */
export function readCodexLine(printed: string): Sign {
  const line = Line.safeParse(parseJson(printed)).data;
  if (!line) return {};
  if (line.type === 'turn.completed') return endedWith(null);
  if (line.type === 'turn.failed') return endedWith(line.error?.message || CODEX_FAILED);
  return activityOf(tell(line));
}

export function saidByCodex(printed: string): Said[] {
  return saidIn(printed, Line, tell);
}

function tell(line: Line): Said[] {
  switch (line.type) {
    case 'item.started':
      return started(line.item);
    case 'item.completed':
      return [completed(line.item)];
    case 'error':
      return [{ kind: 'note', text: line.message }];
    case 'turn.failed':
      return [{ kind: 'note', text: `${CODEX_FAILED} ${line.error?.message ?? ''}`.trim() }];
    case 'turn.completed':
      return [];
  }
}

function started(item: Item): Said[] {
  if (item.type === 'command_execution') {
    const { quoted, bare } = SHELL_WRAPPER.exec(item.command)?.groups ?? {};
    return [call('Shell', quoted ?? bare ?? item.command)];
  }
  if (item.type === 'file_change') {
    return [call('Edit', item.changes.map(({ path }) => shortPath(path)).join(', '))];
  }
  if (item.type !== 'mcp_tool_call') return [];
  const { pattern = '', path = '' } = item.arguments ?? {};
  return [call(item.tool, pattern || shortPath(path))];
}

function completed(item: Item): Said {
  switch (item.type) {
    case 'agent_message':
      return { kind: 'text', text: item.text };
    case 'error':
      return { kind: 'note', text: item.message };
    case 'command_execution': {
      const status = item.exit_code ? `Exit code ${item.exit_code}\n` : '';
      return { kind: 'result', text: status + item.aggregated_output };
    }
    case 'file_change':
      return { kind: 'result', text: item.status === 'failed' ? 'The edit failed.' : '' };
    case 'mcp_tool_call':
      return { kind: 'result', text: item.error?.message ?? item.result?.content ?? '' };
  }
}
