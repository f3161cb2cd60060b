import { oneLine } from '@replab/contracts';
import { z } from 'zod';
import { count, modelName, outputLimit, type Api, type Reading, type Tokens } from './api.ts';
import { VENDORS } from './upstream.ts';

/** The client runs these. Any other tool runs at OpenAI, for a fee that no usage shows. */
const CLIENT_TOOLS = ['function', 'custom', 'local_shell', 'apply_patch', 'tool_search'];
/** The others cost more for a token than the price that the lab knows. */
const USUAL_TIERS = ['auto', 'default', 'flex'];

const Kind = z.object({ type: z.string() });
const Tools = z.array(Kind.extend({ tools: z.array(Kind).nullish() })).nullish();

const Request = z.object({
  model: modelName,
  max_output_tokens: outputLimit,
  background: z.unknown().optional(),
  prompt: z.unknown().optional(),
  service_tier: z.string().nullish(),
  tools: Tools,
  // Codex declares its tools in an item of the input.
  input: z.union([z.string(), z.array(z.object({ tools: Tools }))]).nullish(),
});

/** Text alone, with nothing that the upstream has stored. */
const Content = z
  .union([z.string(), z.array(z.object({ type: z.enum(['input_text', 'output_text']) }))])
  .optional();
const Item = z.union([
  z.object({ role: z.string(), content: Content }),
  z.object({ type: z.string().regex(/^(function|custom_tool)_call(_output)?$/), output: Content }),
]);
const SelfContained = z.object({
  input: z.union([z.string(), z.array(Item)]),
  tools: z.array(z.object({ type: z.enum(['function', 'custom']) })).nullish(),
  previous_response_id: z.null().optional(),
  conversation: z.null().optional(),
  context_management: z.null().optional(),
});

const Report = z
  .object({
    input_tokens: z.number().int().nonnegative(),
    input_tokens_details: z
      .object({ cached_tokens: count, cache_write_tokens: count })
      .catch({ cached_tokens: 0, cache_write_tokens: 0 }),
    output_tokens: count,
  })
  .transform(({ input_tokens, input_tokens_details: cache, output_tokens }): Tokens => ({
    // OpenAI's count of the input includes what was read from the cache, or written to it.
    input_tokens: Math.max(0, input_tokens - cache.cached_tokens - cache.cache_write_tokens),
    cache_write_tokens: cache.cache_write_tokens,
    cache_read_tokens: cache.cached_tokens,
    output_tokens,
  }));

const Response = z.object({ model: modelName, usage: Report.optional().catch(undefined) });
const Event = z.object({ response: z.unknown().optional(), delta: z.string().catch('') });

function objectionTo(request: z.infer<typeof Request> | undefined): string | undefined {
  if (!request) return 'The gateway cannot read this request. Send it as uncompressed JSON.';
  const unseen = (what: string) => `The gateway cannot meter ${what}. Leave it out.`;
  const { background, prompt, service_tier, input } = request;
  if (background) return unseen('a request with "background"');
  if (prompt) return unseen('a stored "prompt", which may bring tools of its own');
  if (service_tier && !USUAL_TIERS.includes(service_tier)) {
    return unseen(`the service_tier "${oneLine(service_tier, 40)}"`);
  }
  const hosted = [request, ...(Array.isArray(input) ? input : [])]
    .flatMap(({ tools }) => tools ?? [])
    .flatMap((tool) => (tool.type === 'namespace' ? (tool.tools ?? []) : tool))
    .find(({ type }) => !CLIENT_TOOLS.includes(type));
  return hosted && unseen(`the tool "${oneLine(hosted.type, 40)}"`);
}

function readReply(json: unknown): Reading {
  const response = Response.safeParse(json).data;
  return { model: response?.model, tokens: response?.usage };
}

/** OpenAI's API. A stream gives no count until its last event. */
export const RESPONSES: Api = {
  name: 'Responses API',
  vendor: VENDORS.openai,
  path: '/v1/responses',
  freePath: '/v1/responses/input_tokens',
  auth: { header: 'authorization', prefix: 'Bearer ' },
  headers: [
    ...['openai-beta', 'originator', 'session-id', 'thread-id', 'x-client-request-id'],
    ...['x-codex-beta-features', 'x-openai-internal-codex-responses-lite'],
  ],

  readRequest(json) {
    const request = Request.safeParse(json).data;
    return {
      model: request?.model,
      maxOutputTokens: request?.max_output_tokens ?? Infinity,
      selfContained: SelfContained.safeParse(json).success,
      objection: objectionTo(request),
    };
  },

  readReply,

  readEvent(name, json) {
    const { response, delta = '' } = Event.safeParse(json).data ?? {};
    switch (name) {
      case 'response.created':
      case 'response.in_progress':
        return { model: readReply(response).model, opening: true };
      case 'response.completed':
      case 'response.incomplete':
        return { ...readReply(response), last: true };
      case 'response.failed':
        return { ...readReply(response), failed: true, last: true };
      case 'error':
        return { failed: true };
      default:
        return { output: delta };
    }
  },
};
