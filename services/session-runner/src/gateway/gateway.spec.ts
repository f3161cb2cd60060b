import { once } from 'node:events';
import * as http from 'node:http';
import * as net from 'node:net';
import { Readable } from 'node:stream';
import { expect, it, onTestFinished, vi } from 'vitest';
import {
  apiError,
  END,
  event,
  gate,
  KEY,
  listen,
  MESSAGE,
  poll,
  says,
  setUp,
  SSE,
  START,
  watch,
} from '../../../../test/support/gateway.ts';
import { MAX_OPEN_REQUESTS } from './gateway.ts';
import { SERVED } from './served.ts';
import { MAX_BODY_BYTES } from './wire.ts';

it('sends the real key and the listed headers upstream, and no others either way', async () => {
  const { post, received, gateway } = await setUp((response) =>
    response.writeHead(200, { 'request-id': 'r1', 'set-cookie': 'a=b' }).end(MESSAGE),
  );
  const listed = { 'anthropic-beta': 'a,b', 'anthropic-version': '2023-06-01' };
  const reply = await post('/v1/messages?beta=true', {
    body: '{"text":"β"}',
    headers: { ...listed, authorization: 'Bearer x', cookie: 'c=d' },
  });

  const { request, body } = received[0]!;
  expect([request.url, body]).toEqual(['/prefix/v1/messages?beta=true', '{"text":"β"}']);
  expect(request.headers).toMatchObject({ ...listed, 'x-api-key': KEY });
  expect([request.headers.authorization, request.headers.cookie]).toEqual([undefined, undefined]);
  expect(reply.headers.get('request-id')).toBe('r1');
  expect(reply.headers.get('set-cookie')).toBeNull();
  expect(JSON.stringify(gateway.env)).not.toContain(KEY);
});

it('serves no other method or path', async () => {
  const { post, received } = await setUp((response) => response.end(MESSAGE));
  for (const path of ['/v1/messages/batches', '/v1/files', '/v1/messages%2f..%2ffiles', '/']) {
    expect((await post(path)).status).toBe(404);
  }
  expect((await post('/v1/messages', { method: 'GET', body: null })).status).toBe(404);
  expect(received).toEqual([]);
});

it("has its own port, and does not serve another session's stand-in key", async () => {
  const { post, received, gateway } = await setUp((response) => response.end(MESSAGE));
  const other = (await setUp(() => {})).gateway;
  const headers = { 'x-api-key': other.env['ANTHROPIC_API_KEY']! };
  expect((await post(undefined, { headers })).status).toBe(401);
  expect([received, gateway.trouble]).toEqual([[], undefined]);
  expect(gateway.port).not.toBe(other.port);
});

it('does not follow a redirect, nor pass it on', async () => {
  const { post, received, gateway } = await setUp((response) =>
    response.writeHead(307, { location: '/elsewhere' }).end(),
  );
  expect((await post()).status).toBe(502);
  expect(received).toHaveLength(1);
  expect(gateway.trouble).toEqual({ cause: 'fault', detail: expect.stringMatching(/redirect/) });
});

it.each([
  ['an error', 401, {}, apiError(`bad key ${KEY}`)],
  ['an error with escaped slashes', 500, {}, apiError(KEY).replace('/', '\\/')],
  ['an error event', 200, SSE, START + event('error', { error: { message: KEY } })],
  ['a stream', 200, SSE, START + says(KEY) + END],
])('hides the key when the upstream echoes it in %s', async (_, status, headers, body) => {
  const { post, gateway } = await setUp((response) =>
    response.writeHead(status, { ...headers, 'request-id': KEY }).end(body),
  );
  const reply = await post();
  const replyText = await reply.text();
  expect(replyText).toContain('[key]');
  expect(JSON.stringify([replyText, [...reply.headers], gateway.trouble])).not.toMatch(/outside/);
});

it('refuses a request that is too large, whether or not it declares its size', async () => {
  const { post, received } = await setUp((response) => response.end(MESSAGE));
  const body = Buffer.alloc(MAX_BODY_BYTES + 1);
  expect((await post(undefined, { body })).status).toBe(413);
  const chunked = { body: Readable.from([body, body]), duplex: 'half' } as const;
  expect((await post(undefined, chunked)).status).toBe(413);
  expect(received).toEqual([]);
});

it('turns a request away while too many are open', async () => {
  const { opened, open } = gate();
  const { post, received, gateway } = await setUp((response) =>
    opened.then(() => response.end(MESSAGE)),
  );
  const waiting = Array.from({ length: MAX_OPEN_REQUESTS }, () => post());
  await poll(() => received.length).toBe(MAX_OPEN_REQUESTS);
  expect((await post()).status).toBe(429);
  expect(gateway.trouble).toBeUndefined();
  open();
  await Promise.all(waiting);
  expect((await post()).status).toBe(200);
});

it('relays pings and comments while the upstream is still thinking', async () => {
  const pings = `${event('ping')}: alive\n\n`;
  const { open } = await setUp((response) => response.writeHead(200, SSE).write(START + pings));
  const seen = watch(open());
  await poll(() => seen.text).toBe(START + pings);
});

it('reads the upstream no faster than the client reads', async () => {
  const piece = says('x'.repeat(64 * 1024));
  const pieces = 1500;
  let sent = 0;
  const { open } = await setUp(async (response) => {
    response.writeHead(200, SSE).write(START);
    for (; sent < pieces; sent++) if (!response.write(piece)) await once(response, 'drain');
    response.end(END);
  });
  const [reply] = await once(open(), 'response');
  let before = -1;
  await vi.waitUntil(() => before === (before = sent), { interval: 200, timeout: 60_000 });
  expect(sent).toBeLessThan(pieces);
  await once(reply.resume(), 'end');
  expect(sent).toBe(pieces);
});

it("uses the site's proxy for a remote upstream, and none for one on loopback", async () => {
  const direct = await setUp((response) => response.end(MESSAGE));
  const tunnels: unknown[] = [];
  const proxy = http.createServer().on('connect', (request, socket) => {
    tunnels.push(request.url);
    socket.end('HTTP/1.1 503 Unavailable\r\n\r\n');
  });
  const proxyUrl = await listen(proxy);
  onTestFinished(() => void vi.unstubAllEnvs());
  for (const name of ['http_proxy', 'https_proxy', 'no_proxy']) vi.stubEnv(name, undefined);
  for (const name of ['HTTP_PROXY', 'HTTPS_PROXY']) vi.stubEnv(name, proxyUrl);
  vi.stubEnv('NO_PROXY', undefined);
  const remote = await setUp(() => {}, {
    env: { ANTHROPIC_BASE_URL: 'https://model.invalid', ANTHROPIC_API_KEY: KEY },
  });

  expect((await direct.post()).status).toBe(200);
  expect((await remote.post()).status).toBe(502);
  expect(tunnels).toEqual(['model.invalid:443']);
});

it('closes although a pipelined request is waiting for its turn to be answered', async () => {
  let written = 0;
  const { gateway, address, total } = await setUp((response) =>
    response.writeHead(200, SSE).write(START + says('x'.repeat(100_000)), () => written++),
  );
  const request = `POST /v1/messages HTTP/1.1\r\nhost: a\r\nx-api-key: ${gateway.env['ANTHROPIC_API_KEY']}\r\ncontent-length: 2\r\n\r\n{}`;
  const socket = net.connect(Number(new URL(address).port), '127.0.0.1');
  socket.on('error', () => undefined).write(request + request);
  await vi.waitUntil(
    () => written === 2 && total().input_tokens === 200 && socket.resume().bytesRead > 100_000,
    10_000,
  );
  await gateway.close();
  expect(total().output_tokens).toBeGreaterThan(25_000);
});

it.each([
  ['claude-code', [200, 404], ['ANTHROPIC_BASE_URL', 'ANTHROPIC_API_KEY']],
  ['codex', [404, 200], ['OPENAI_BASE_URL', 'OPENAI_API_KEY']],
])('serves %s its own API alone', async (driver, statuses, variables) => {
  const { post, gateway } = await setUp((r) => r.end(MESSAGE), { apis: SERVED[driver].apis });
  expect([(await post()).status, (await post('/v1/responses')).status]).toEqual(statuses);
  expect(Object.keys(gateway.env)).toEqual(variables);
});

it('gives a sign of life at each event of a stream', async () => {
  let signs = 0;
  const { open } = await setUp((r) => r.writeHead(200, SSE).write(START + says('a').repeat(9)), {
    onProgress: () => signs++,
  });
  open();
  await poll(() => signs).toBeGreaterThanOrEqual(10);
});
