import { oneLine } from '@replab/contracts';
import { z } from 'zod';
import { INSIDE, type Sign } from '../driver.ts';

const ACTIVITY_LENGTH = 160;
const ERROR_LENGTH = 500;

const text = z.string().catch('');

const Block = z.discriminatedUnion('type', [
  z.object({ type: z.literal('text'), text }),
  z.object({
    type: z.literal('tool_use'),
    name: text,
    input: z.object({ command: text, pattern: text, file_path: text }).nullable().catch(null),
  }),
]);
type Block = z.infer<typeof Block>;

const Line = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('assistant'),
    message: z.object({ content: z.array(Block.nullable().catch(null)) }),
  }),
  z.object({
    type: z.literal('system'),
    subtype: z.literal('api_retry'),
    attempt: z.number(),
  }),
  z.object({
    type: z.literal('result'),
    subtype: text,
    is_error: z.boolean().catch(false),
    result: text,
    errors: z.array(z.string()).catch([]),
  }),
]);
type Line = z.infer<typeof Line>;

/** What a line of `--output-format stream-json` means. A line of any other kind means nothing. */
export function readClaudeCodeLine(json: string): Sign {
  const line = parse(json);
  switch (line?.type) {
    case 'assistant': {
      const blocks = line.message.content.filter((block) => block !== null);
      const calls = blocks.filter((block) => block.type === 'tool_use');
      const told = (calls.length > 0 ? calls : blocks).map(describe).join('; ');
      const activity = oneLine(told, ACTIVITY_LENGTH);
      return activity ? { activity } : {};
    }
    case 'system':
      return { activity: `Waiting for the model's API (retry ${line.attempt})` };
    case 'result': {
      // When the API fails, the subtype is still "success".
      if (line.subtype === 'success' && !line.is_error) return { ended: { error: null } };
      const said = oneLine([line.result, ...line.errors].join(' '), ERROR_LENGTH);
      return { ended: { error: said || oneLine(`Claude Code failed (${line.subtype}).`) } };
    }
    case undefined:
      return {};
  }
}

function parse(json: string): Line | undefined {
  try {
    return Line.safeParse(JSON.parse(json)).data;
  } catch {
    return undefined;
  }
}

function describe(block: Block): string {
  if (block.type === 'text') return block.text;
  const { command = '', pattern = '', file_path: path = '' } = block.input ?? {};
  const prefix = `${INSIDE.workspace}/`;
  const subject =
    command || pattern || (path.startsWith(prefix) ? path.slice(prefix.length) : path);
  return subject ? `${block.name}: ${subject}` : block.name;
}
