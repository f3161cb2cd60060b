import { z } from 'zod';
import { count, modelName, outputLimit, type Api, type Reading, type Tokens } from './api.ts';
import { VENDORS } from './upstream.ts';

const Request = z.object({ model: modelName, max_tokens: outputLimit });

/** Text, and tools that the client runs. A picture or a document has no bound in its bytes. */
const Text = z.object({ type: z.literal('text') });
const Block = z.union([
  z.object({ type: z.enum(['text', 'thinking', 'redacted_thinking', 'tool_use']) }),
  z.object({
    type: z.literal('tool_result'),
    content: z.union([z.string(), z.array(Text)]).optional(),
  }),
]);
const SelfContained = z.object({
  messages: z.array(z.object({ content: z.union([z.string(), z.array(Block)]) })).optional(),
  tools: z.array(z.object({ type: z.literal('custom').nullish() })).optional(),
  context_management: z
    .object({ edits: z.array(z.object({ type: z.string().startsWith('clear_') })) })
    .optional(),
  mcp_servers: z.never().optional(),
  container: z.never().optional(),
});

const Counts = z.object({
  input_tokens: count,
  cache_creation_input_tokens: count,
  cache_read_input_tokens: count,
  output_tokens: count,
});

const Report = Counts.extend({ iterations: z.array(Counts).catch([]) }).transform(
  (report): Tokens => {
    // Work done on the server's own account, such as compaction, shows only in the iterations.
    const total = (field: keyof z.infer<typeof Counts>) =>
      Math.max(
        report[field],
        report.iterations.reduce((sum, one) => sum + one[field], 0),
      );
    return {
      input_tokens: total('input_tokens'),
      cache_write_tokens: total('cache_creation_input_tokens'),
      cache_read_tokens: total('cache_read_input_tokens'),
      output_tokens: total('output_tokens'),
    };
  },
);

const Message = z.object({ model: modelName, usage: Report });
const Start = z.object({ message: z.unknown() });

const words = z.string().catch('');
const Delta = z.object({ delta: z.object({ text: words, thinking: words, partial_json: words }) });

function readReply(json: unknown): Reading {
  const message = Message.safeParse(json).data;
  return { model: message?.model, tokens: message?.usage };
}

/** Anthropic's API. A stream gives its input's count at the start, and its output's at the end. */
export const MESSAGES: Api = {
  name: 'Messages API',
  vendor: VENDORS.anthropic,
  path: '/v1/messages',
  freePath: '/v1/messages/count_tokens',
  auth: { header: 'x-api-key', prefix: '' },
  headers: ['anthropic-beta', 'anthropic-version', 'x-app'],

  readRequest(json) {
    const request = Request.safeParse(json).data;
    return {
      model: request?.model,
      maxOutputTokens: request?.max_tokens ?? Infinity,
      selfContained: SelfContained.safeParse(json).success,
    };
  },

  readReply,

  readEvent(name, json) {
    switch (name) {
      case 'message_start':
        return readReply(Start.safeParse(json).data?.message);
      case 'content_block_delta':
        return { output: Object.values(Delta.safeParse(json).data?.delta ?? {}).join('') };
      case 'message_delta':
        return readReply(json);
      case 'message_stop':
        return { last: true };
      case 'error':
        return { failed: true, last: true };
      default:
        return {};
    }
  },
};
