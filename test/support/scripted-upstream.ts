import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';

// oxlint-disable-next-line typescript/no-explicit-any -- Tests look anywhere in a request.
type Json = any;

export interface ScriptRequest {
  system: string;
  /** Every text block of the first user message. The session's brief is in it, but not alone. */
  firstUserText: string;
  tools: string[];
  /** Assistant turns so far in this conversation. */
  turn: number;
  lastToolResult: { text: string; isError: boolean } | undefined;
  body: Json;
}

export type Reply =
  | { text: string }
  | { tools: { name: string; input: object }[] }
  | { status: number; error: string };

export type Script = (request: ScriptRequest) => Reply | Promise<Reply>;

export interface ScriptedUpstream {
  url: string;
  /** The key that it accepts. */
  key: string;
  requests: { headers: IncomingHttpHeaders; body: Json }[];
  /** Input, cache writes and output, as a token budget counts them. */
  tokensServed(): number;
  /** Rejects if the script ever threw, so that an assertion inside it is not lost. */
  close(): Promise<void>;
}

const ERROR_TYPES: Record<number, string> = {
  400: 'invalid_request_error',
  401: 'authentication_error',
  402: 'billing_error',
  403: 'permission_error',
  404: 'not_found_error',
  429: 'rate_limit_error',
  529: 'overloaded_error',
};

/**
 * A Messages API on loopback whose model is `script`. A request that offers no tools is taken for
 * one of the CLI's side requests, and is answered without the script unless `scriptEverything`.
 */
export async function startUpstream(
  script: Script,
  options: { key?: string; scriptEverything?: boolean } = {},
): Promise<ScriptedUpstream> {
  const { key = 'dummy-key-of-the-scripted-upstream', scriptEverything = false } = options;
  const requests: ScriptedUpstream['requests'] = [];
  const scriptErrors: unknown[] = [];
  let tokens = 0;

  async function answer(path: string, body: Json, response: ServerResponse, number: number) {
    if (path === '/v1/messages/count_tokens') {
      return sendJson(response, 200, { input_tokens: tokensIn(body) });
    }
    if (path !== '/v1/messages') return sendError(response, 404, 'Not found');
    const request = summarise(body);
    const reply =
      scriptEverything || request.tools.length > 0 ? await script(request) : { text: 'OK' };
    if ('status' in reply) return sendError(response, reply.status, reply.error);
    const message = compose(reply, body, number);
    const { usage } = message;
    tokens += usage.input_tokens + usage.cache_creation_input_tokens + usage.output_tokens;
    return body.stream ? sendStream(response, message) : sendJson(response, 200, message);
  }

  const server = createServer(async (request, response) => {
    const body = await json(request).catch(() => undefined);
    const number = requests.push({ headers: request.headers, body });
    if (request.headers['x-api-key'] !== key) return sendError(response, 401, 'invalid x-api-key');
    if (!body) return sendError(response, 400, 'The body is not JSON.');
    await answer(request.url?.split('?')[0] ?? '', body, response, number).catch((error) => {
      scriptErrors.push(error);
      sendError(response, 400, `The script threw: ${String(error)}`);
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    key,
    requests,
    tokensServed: () => tokens,
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
      if (scriptErrors.length > 0) throw scriptErrors[0];
    },
  };
}

function textOf(content: Json): string {
  if (typeof content === 'string') return content;
  return (content ?? []).flatMap((block: Json) => block.text ?? []).join('\n');
}

function summarise(body: Json): ScriptRequest {
  const messages: Json[] = body.messages ?? [];
  const fromUser = messages.filter((message) => message.role === 'user');
  const result = fromUser
    .flatMap((message) => message.content)
    .findLast((block) => block.type === 'tool_result');
  return {
    system: textOf(body.system),
    firstUserText: textOf(fromUser[0]?.content),
    // Claude Code adds a placeholder that cannot be called.
    tools: (body.tools ?? [])
      .map((tool: Json) => tool.name)
      .filter((name: string) => name !== 'DeferredToolPlaceholder'),
    turn: messages.filter((message) => message.role === 'assistant').length,
    lastToolResult: result && { text: textOf(result.content), isError: result.is_error === true },
    body,
  };
}

const tokensIn = (value: unknown) => Math.ceil(JSON.stringify(value).length / 4);

/** The newest message is written to the cache, and everything before it is read from there. */
function compose(reply: Exclude<Reply, { status: number }>, body: Json, number: number) {
  const content =
    'text' in reply
      ? [{ type: 'text', text: reply.text }]
      : reply.tools.map((tool, index) => ({
          type: 'tool_use',
          id: `toolu_${number}_${index}`,
          ...tool,
        }));
  const newest = tokensIn(body.messages?.at(-1) ?? '');
  return {
    id: `msg_${number}`,
    type: 'message',
    role: 'assistant',
    model: body.model,
    content,
    stop_reason: 'text' in reply ? 'end_turn' : 'tool_use',
    stop_sequence: null,
    usage: {
      input_tokens: 10,
      cache_creation_input_tokens: newest,
      cache_read_input_tokens: tokensIn(body) - newest,
      output_tokens: tokensIn(content),
    },
  };
}

function sendStream(response: ServerResponse, message: Json) {
  const send = (type: string, data: object = {}) =>
    response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`);
  const { content, stop_reason, usage } = message;
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  send('message_start', {
    message: { ...message, content: [], stop_reason: null, usage: { ...usage, output_tokens: 1 } },
  });
  content.forEach((block: Json, index: number) => {
    const [empty, delta] =
      block.type === 'text'
        ? [{ text: '' }, { type: 'text_delta', text: block.text }]
        : [{ input: {} }, { type: 'input_json_delta', partial_json: JSON.stringify(block.input) }];
    send('content_block_start', { index, content_block: { ...block, ...empty } });
    send('ping');
    send('content_block_delta', { index, delta });
    send('content_block_stop', { index });
  });
  send('message_delta', {
    delta: { stop_reason, stop_sequence: null },
    usage: { output_tokens: usage.output_tokens },
  });
  send('message_stop');
  response.end();
}

function sendJson(response: ServerResponse, status: number, body: object) {
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
}

function sendError(response: ServerResponse, status: number, message: string) {
  const type = ERROR_TYPES[status] ?? 'api_error';
  sendJson(response, status, { type: 'error', error: { type, message } });
}
