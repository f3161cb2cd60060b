import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import type { ScriptedUpstream } from './scripted-upstream.ts';

// oxlint-disable-next-line typescript/no-explicit-any -- Tests look anywhere in a request.
type Json = any;

export interface ResponsesRequest {
  /** The instructions, and every message of the developer's. */
  system: string;
  /** Every message of the user's. The session's brief is in it, but not alone. */
  userText: string;
  /** What the model may call, directly or from a script, by the name that a script uses. */
  tools: string[];
  /** The output of each tool call so far. */
  results: string[];
  body: Json;
}

export type ResponsesReply =
  | { text: string }
  | { tool: string; input: object | string }
  | { status: number; error: string; code?: string; headers?: Record<string, string> };

/** A Responses API on loopback whose model is `script`. Its `url` ends in /v1. */
export async function startResponses(
  script: (request: ResponsesRequest) => ResponsesReply | Promise<ResponsesReply>,
): Promise<ScriptedUpstream> {
  const key = 'dummy-key-of-the-scripted-responses';
  const requests: ScriptedUpstream['requests'] = [];
  const scriptErrors: unknown[] = [];
  let tokens = 0;

  async function answer(body: Json, response: ServerResponse, number: number) {
    const reply = await script(summarise(body));
    if ('status' in reply) return sendError(response, reply);
    const whole = compose(reply, body, number);
    const { input_tokens, input_tokens_details, output_tokens } = whole.usage;
    tokens += input_tokens - input_tokens_details.cached_tokens + output_tokens;
    if (body.stream) return sendStream(response, whole);
    response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(whole));
  }

  const server = createServer(async (request, response) => {
    const body = await json(request).catch(() => undefined);
    const number = requests.push({ headers: request.headers, body });
    if (request.headers.authorization !== `Bearer ${key}`) {
      return sendError(response, { status: 401, error: 'Bad key', code: 'invalid_api_key' });
    }
    if (request.url !== '/v1/responses') return sendError(response, { status: 404, error: 'No' });
    await answer(body, response, number).catch((error) => {
      scriptErrors.push(error);
      sendError(response, { status: 400, error: `The script threw: ${String(error)}` });
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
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

const textOf = (content: Json): string =>
  typeof content === 'string' ? content : content.map((part: Json) => part.text).join('\n');

const itemsOf = ({ input }: Json): Json[] =>
  typeof input === 'string' ? [{ role: 'user', content: input }] : input;

function toolsOf(body: Json): Json[] {
  return [body, ...itemsOf(body)]
    .flatMap((holder) => holder.tools ?? [])
    .flatMap((tool) => {
      const prefix = tool.name === 'functions' ? '' : `${tool.name}__`;
      return tool.tools?.map((one: Json) => ({ ...one, name: prefix + one.name })) ?? tool;
    });
}

/** Codex gives its newer models one tool, `exec`, which runs a script that calls the others. */
const scriptTool = (body: Json) => toolsOf(body).find(({ name }) => name === 'exec');

function summarise(body: Json): ResponsesRequest {
  const items = itemsOf(body);
  const said = (role: string) =>
    items.filter((item) => item.role === role && item.content).map((item) => textOf(item.content));
  const nested = scriptTool(body)?.description.match(/(?<=^### `)\w+/gm) ?? [];
  return {
    system: [body.instructions ?? [], said('developer')].flat().join('\n'),
    userText: said('user').join('\n'),
    tools: [...toolsOf(body).map((tool) => tool.name ?? tool.type), ...nested],
    results: items.filter((item) => item.output).map((item) => textOf(item.output)),
    body,
  };
}

function itemFor(reply: Exclude<ResponsesReply, { status: number }>, body: Json, call_id: string) {
  if ('text' in reply) {
    const content = [{ type: 'output_text', text: reply.text }];
    return { type: 'message', id: `msg_${call_id}`, role: 'assistant', content };
  }
  const given = JSON.stringify(reply.input);
  if (scriptTool(body)) {
    const input = `text(await tools.${reply.tool}(${given}))`;
    return { type: 'custom_tool_call', call_id, name: 'exec', input };
  }
  const [, namespace, name] = /^(?:(.*)__)?(.*)$/.exec(reply.tool)!;
  return { type: 'function_call', call_id, namespace, name, arguments: given };
}

const tokensIn = (value: unknown) => Math.ceil(JSON.stringify(value).length / 4);

/** All but the newest item of the input is read from the cache. */
function compose(reply: Exclude<ResponsesReply, { status: number }>, body: Json, number: number) {
  const output = [itemFor(reply, body, `call_${number}`)];
  const [input_tokens, output_tokens] = [tokensIn(body), tokensIn(output)];
  const cached_tokens = Math.max(0, input_tokens - tokensIn(itemsOf(body).at(-1)));
  return {
    id: `resp_${number}`,
    object: 'response',
    status: 'completed',
    model: body.model,
    output,
    usage: {
      input_tokens,
      input_tokens_details: { cached_tokens },
      output_tokens,
      output_tokens_details: { reasoning_tokens: 1 },
      total_tokens: input_tokens + output_tokens,
    },
  };
}

function sendStream(response: ServerResponse, whole: Json) {
  const send = (type: string, data: object) =>
    response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`);
  const [item] = whole.output;
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  send('response.created', {
    response: { ...whole, status: 'in_progress', output: [], usage: null },
  });
  if (item.content) {
    send('response.output_item.added', { output_index: 0, item: { ...item, content: [] } });
    send('response.output_text.delta', { output_index: 0, delta: textOf(item.content) });
  }
  send('response.output_item.done', { output_index: 0, item });
  send('response.completed', { response: whole });
  response.end();
}

function sendError(
  response: ServerResponse,
  { status, error, code, headers }: Extract<ResponsesReply, { status: number }>,
) {
  response.writeHead(status, { 'content-type': 'application/json', ...headers });
  response.end(JSON.stringify({ error: { message: error, type: code, param: null, code } }));
}
