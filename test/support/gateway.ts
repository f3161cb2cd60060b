import { once } from 'node:events';
import * as http from 'node:http';
import * as net from 'node:net';
import { text } from 'node:stream/consumers';
import type { Usage } from '@replab/contracts';
import { expect, onTestFinished } from 'vitest';
import { Gateway, type GatewayOptions } from '../../services/session-runner/src/gateway/gateway.ts';
import { SERVED } from '../../services/session-runner/src/gateway/served.ts';

export const KEY = 'dummy-key/that-must-stay-outside';
export const SSE = { 'content-type': 'text/event-stream; charset=utf-8' };
export const event = (type: string, data = {}) =>
  `event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`;
export const apiError = (message: string, more = {}) =>
  JSON.stringify({ type: 'error', error: { message, ...more } });

/** One reply of the Messages API, whole and in pieces, and what it should be charged. */
export const USAGE = {
  input_tokens: 100,
  cache_creation_input_tokens: 20,
  cache_read_input_tokens: 3000,
};
export const MESSAGE = JSON.stringify({ model: 'model-1', usage: { ...USAGE, output_tokens: 50 } });
export const START = event('message_start', {
  message: { model: 'model-1', usage: { ...USAGE, output_tokens: 1 } },
});
export const says = (words: string) => event('content_block_delta', { delta: { text: words } });
export const END =
  event('message_delta', { usage: { input_tokens: null, output_tokens: 30 } }) +
  event('message_delta', { usage: { output_tokens: 50 } }) +
  event('message_stop');
export const METERED = {
  input_tokens: 100,
  cache_write_tokens: 20,
  cache_read_tokens: 3000,
  output_tokens: 50,
  cost_usd: expect.closeTo(0.00094, 10),
};

/** Waits longer than by default, because the machine may be busy with other specs. */
export const poll = <T>(read: () => T) => expect.poll(read, { timeout: 20_000 });

export function gate() {
  let open = () => {};
  const opened = new Promise<void>((resolve) => (open = resolve));
  return { opened, open };
}

export async function listen(server: net.Server) {
  const sockets: net.Socket[] = [];
  server.on('connection', (socket) => sockets.push(socket));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close();
    sockets.forEach((socket) => socket.destroy());
  });
  return `http://127.0.0.1:${(server.address() as net.AddressInfo).port}`;
}

/** Books in memory. `budget` may be changed at any time. */
export function booksWith(budget: { tokens?: number; usd?: number } = {}) {
  const recorded: Usage[] = [];
  const total = () =>
    Object.fromEntries(
      Object.keys(METERED).map((field) => [
        field,
        recorded.reduce((sum, part) => sum + part[field], 0),
      ]),
    );
  const spent = ({ input_tokens, cache_write_tokens, output_tokens, cost_usd } = total()) => ({
    tokens: input_tokens + cache_write_tokens + output_tokens,
    usd: cost_usd,
  });
  return {
    ...{ recorded, total, spent },
    prices: { model: { input: 1, output: 10, cache_write: 2, cache_read: 0.1 } },
    record: async (usage: Usage) => void recorded.push(usage),
    async balance() {
      const tokens = (budget.tokens ?? Infinity) - spent().tokens;
      const usd = (budget.usd ?? Infinity) - spent().usd;
      if (tokens > 0 && usd > 0) return { tokens, usd };
      return { cause: 'budget', detail: 'The budget is spent.' } as const;
    },
  };
}

/** An upstream that `answer` plays, and a runner's variables that lead to it. */
export async function playedUpstream(
  answer: (response: http.ServerResponse, nth: number) => unknown,
) {
  const received: { request: http.IncomingMessage; body: string }[] = [];
  const upstream = http.createServer(async (request, response) => {
    const body = await text(request);
    answer(response, received.push({ request, body }));
  });
  const url = await listen(upstream);
  const env = {
    ...{ ANTHROPIC_BASE_URL: `${url}/prefix`, ANTHROPIC_API_KEY: KEY },
    ...{ OPENAI_BASE_URL: `${url}/other/v1`, OPENAI_API_KEY: `other-${KEY}` },
  };
  return { upstream, received, env };
}

/** An agent's ways to a gateway, over a real connection. */
export async function clientOf(gateway: Gateway) {
  onTestFinished(() => gateway.close());
  const door = net.createServer((socket) => gateway.accept(socket));
  const address = await listen(door);
  const standIn = gateway.env['ANTHROPIC_API_KEY'] ?? gateway.env['OPENAI_API_KEY']!;
  const headers = { 'x-api-key': standIn, authorization: `Bearer ${standIn}` };
  return {
    address,
    post: (path = '/v1/messages', init: RequestInit = {}) =>
      fetch(address + path, {
        method: 'POST',
        body: '{}',
        redirect: 'manual',
        ...init,
        headers: { ...headers, ...init.headers },
      }),
    open: (path = '/v1/messages', body = '{}') =>
      http
        .request(address + path, { method: 'POST', headers })
        .on('error', () => undefined)
        .end(body),
    clientHasLeft: () =>
      poll(() => new Promise((done) => door.getConnections((_, n) => done(n)))).toBe(0),
  };
}

/** A real gateway between a real client and an upstream that `answer` plays, all on loopback. */
export async function setUp(
  answer: Parameters<typeof playedUpstream>[0],
  { budget, ...options }: Partial<GatewayOptions> & { budget?: object } = {},
) {
  const played = await playedUpstream(answer);
  const books = booksWith(budget);
  const troubles = [];
  const gateway = new Gateway({
    ...SERVED.command,
    ...books,
    env: played.env,
    retryMs: 0,
    onTrouble: (trouble) => troubles.push(trouble),
    ...options,
  });
  return { gateway, troubles, ...played, ...books, ...(await clientOf(gateway)) };
}

/** Collects a reply's text as it arrives. */
export function watch(request: http.ClientRequest) {
  const seen = { text: '' };
  request.on('response', (reply) => reply.on('data', (chunk) => (seen.text += chunk)));
  return seen;
}
