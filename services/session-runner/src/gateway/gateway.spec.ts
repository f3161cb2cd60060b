import { once } from 'node:events';
import * as http from 'node:http';
import * as net from 'node:net';
import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { brotliCompressSync, deflateSync, gzipSync } from 'node:zlib';
import type { Usage } from '@replab/contracts';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { Gateway, MAX_OPEN_REQUESTS, type GatewayOptions } from './gateway.ts';
import { MAX_BODY_BYTES } from './wire.ts';

const KEY = 'dummy-key/that-must-stay-outside';
const SSE = { 'content-type': 'text/event-stream; charset=utf-8' };
const USAGE = { input_tokens: 100, cache_creation_input_tokens: 20, cache_read_input_tokens: 3000 };
const MESSAGE = JSON.stringify({ model: 'model-1', usage: { ...USAGE, output_tokens: 50 } });
const METERED = {
  model: 'model-1',
  input_tokens: 100,
  cache_write_tokens: 20,
  cache_read_tokens: 3000,
  output_tokens: 50,
  cost_usd: 0.00094,
};

const event = (type: string, data = {}) =>
  `event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`;
const says = (words: string) => event('content_block_delta', { delta: { text: words } });
const START = event('message_start', {
  message: { model: 'model-1', usage: { ...USAGE, output_tokens: 1 } },
});
const END =
  event('message_delta', { usage: { input_tokens: null, output_tokens: 30 } }) +
  event('message_delta', { usage: { output_tokens: 50 } }) +
  event('message_stop');
const apiError = (message: string) => JSON.stringify({ type: 'error', error: { message } });

/** Waits longer than by default, because the machine may be busy with other specs. */
const poll = <T>(read: () => T) => expect.poll(read, { timeout: 20_000 });

async function listen(server: net.Server) {
  const sockets: net.Socket[] = [];
  server.on('connection', (socket) => sockets.push(socket));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close();
    sockets.forEach((socket) => socket.destroy());
  });
  return `http://127.0.0.1:${(server.address() as net.AddressInfo).port}`;
}

/** A real gateway between a real client and an upstream that `answer` plays, all on loopback. */
async function setUp(
  answer: (response: http.ServerResponse) => unknown,
  options: Partial<GatewayOptions> = {},
) {
  const received: { request: http.IncomingMessage; body: string }[] = [];
  const upstream = http.createServer(async (request, response) => {
    received.push({ request, body: await text(request) });
    answer(response);
  });
  const url = await listen(upstream);
  const recorded: Usage[] = [];
  const gateway = new Gateway({
    upstream: { url: `${url}/prefix`, key: KEY },
    prices: { model: { input: 1, output: 10, cache_write: 2, cache_read: 0.1 } },
    hasBudget: () => true,
    record: async (usage) => void recorded.push(usage),
    ...options,
  });
  onTestFinished(() => gateway.close());
  const door = net.createServer((socket) => gateway.accept(socket));
  const address = await listen(door);
  const headers = { 'x-api-key': gateway.env['ANTHROPIC_API_KEY']! };
  const post = (path = '/v1/messages', init: RequestInit = {}) =>
    fetch(address + path, {
      method: 'POST',
      body: '{}',
      redirect: 'manual',
      ...init,
      headers: { ...headers, ...init.headers },
    });
  const clientHasLeft = () =>
    poll(() => new Promise((done) => door.getConnections((_, n) => done(n)))).toBe(0);
  const open = () => {
    const request = http.request(`${address}/v1/messages`, { method: 'POST', headers });
    return request.on('error', () => undefined).end('{}');
  };
  return { gateway, upstream, received, recorded, post, open, clientHasLeft, address };
}

/** Collects a reply's text as it arrives. */
function watch(request: http.ClientRequest) {
  const seen = { text: '' };
  request.on('response', (reply) => reply.on('data', (chunk) => (seen.text += chunk)));
  return seen;
}

function gate() {
  let open = () => {};
  const opened = new Promise<void>((resolve) => (open = resolve));
  return { opened, open };
}

describe('what passes', () => {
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
    const remote = await setUp(() => {}, { upstream: { url: 'https://model.invalid', key: KEY } });

    expect((await direct.post()).status).toBe(200);
    expect((await remote.post()).status).toBe(502);
    expect(tunnels).toEqual(['model.invalid:443']);
  });
});

describe('metering', () => {
  it('takes the last of the cumulative counts, however the stream is split', async () => {
    const stream = START + says('β = −0.0456') + END;
    const { post, recorded } = await setUp((response) => {
      response.writeHead(200, SSE);
      for (const byte of Buffer.from(stream.replaceAll('\n', '\r\n'))) {
        response.write(Buffer.of(byte));
      }
      response.end();
    });
    expect(await (await post()).text()).toBe(stream);
    expect(recorded).toEqual([METERED]);
  });

  it.each([
    ['identity', Buffer.from as (text: string) => Buffer],
    ['gzip', gzipSync],
    ['deflate', deflateSync],
    ['br', brotliCompressSync],
  ])('meters whole and streamed replies encoded as %s', async (encoding, encode) => {
    const bodies = [MESSAGE, START + END];
    const { post, recorded, received } = await setUp((response) => {
      const headers = { ...(received.length > 1 && SSE), 'content-encoding': encoding };
      response.writeHead(200, headers).end(encode(bodies[received.length - 1]!));
    });
    expect([await (await post()).text(), await (await post()).text()]).toEqual(bodies);
    expect(recorded).toEqual([METERED, METERED]);
  });

  it('counts the work that is itemised only under iterations', async () => {
    const iterations = [{ type: 'compaction', input_tokens: 9000, output_tokens: 700 }, USAGE];
    const body = JSON.stringify({ model: 'model-1', usage: { ...USAGE, iterations } });
    const { post, recorded } = await setUp((response) => response.end(body));
    await post();
    expect(recorded).toMatchObject([{ input_tokens: 9100, output_tokens: 700 }]);
  });

  it('charges nothing for counting tokens', async () => {
    const { post, recorded } = await setUp((response) => response.end('{"input_tokens":7}'));
    expect(await (await post('/v1/messages/count_tokens')).json()).toEqual({ input_tokens: 7 });
    expect(recorded).toEqual([]);
  });

  it('withholds a reply that reports no usage', async () => {
    const { post, gateway } = await setUp((response) => response.end('{"content":"free"}'));
    expect((await post()).status).toBe(502);
    expect(gateway.trouble).toEqual({ cause: 'fault', detail: expect.stringMatching(/no usage/) });
  });

  it('holds back the last event until the usage is recorded', async () => {
    const stored = gate();
    const { open } = await setUp((response) => response.writeHead(200, SSE).end(START + END), {
      record: () => stored.opened,
    });
    const seen = watch(open());
    await poll(() => seen.text).toContain('"output_tokens":50');
    expect(seen.text).not.toContain('message_stop');
    stored.open();
    await poll(() => seen.text).toBe(START + END);
  });

  it.each(['end', 'destroy'] as const)(
    'charges a stream cut short by %s for what was seen, and breaks it off',
    async (cut) => {
      const { post, recorded, gateway } = await setUp((response) =>
        response.writeHead(200, SSE).write(START + says('x'.repeat(400)), () => response[cut]()),
      );
      await expect(post().then((reply) => reply.text())).rejects.toThrow();
      expect(recorded).toMatchObject([{ input_tokens: 100, output_tokens: 101 }]);
      expect(gateway.trouble?.cause).toBe('fault');
    },
  );

  it('charges a stream that the client abandons, and stops it upstream', async () => {
    const { open, recorded, received, gateway } = await setUp((response) =>
      response.writeHead(200, SSE).write(START + says('x'.repeat(400))),
    );
    const request = open();
    const seen = watch(request);
    await poll(() => seen.text).toContain('xxx');
    request.destroy();
    await poll(() => recorded).toMatchObject([{ input_tokens: 100, output_tokens: 101 }]);
    await poll(() => received[0]!.request.socket.destroyed).toBe(true);
    expect(gateway.trouble).toBeUndefined();
  });

  it.each([
    ['whole', (response: http.ServerResponse) => response.end(MESSAGE)],
    ['streamed', (response: http.ServerResponse) => response.writeHead(200, SSE).write(START)],
  ])('charges a %s reply whose client left before it began', async (_, answer) => {
    const left = gate();
    const { open, recorded, received, clientHasLeft } = await setUp((response) =>
      left.opened.then(() => answer(response)),
    );
    const request = open();
    await poll(() => received.length).toBe(1);
    request.destroy();
    await clientHasLeft();
    left.open();
    await poll(() => recorded).toMatchObject([{ input_tokens: 100 }]);
  });

  it('aborts what is in flight when closed, and waits for its usage to be recorded', async () => {
    const stored = gate();
    const order: string[] = [];
    const { open, gateway, post } = await setUp(
      (response) => response.writeHead(200, SSE).write(START),
      { record: () => (order.push('recording'), stored.opened) },
    );
    const seen = watch(open());
    await poll(() => seen.text).toBe(START);
    const closed = gateway.close().then(() => order.push('closed'));
    await expect(post()).rejects.toThrow();
    await poll(() => order).toEqual(['recording']);
    stored.open();
    await closed;
    expect(gateway.trouble).toBeUndefined();
  });
});

it('closes although a pipelined request is waiting for its turn to be answered', async () => {
  let written = 0;
  const { gateway, address, recorded } = await setUp((response) =>
    response.writeHead(200, SSE).write(START + says('x'.repeat(100_000)), () => written++),
  );
  const request = `POST /v1/messages HTTP/1.1\r\nhost: a\r\nx-api-key: ${gateway.env['ANTHROPIC_API_KEY']}\r\ncontent-length: 2\r\n\r\n{}`;
  const socket = net.connect(Number(new URL(address).port), '127.0.0.1');
  socket.on('error', () => undefined).write(request + request);
  await vi.waitUntil(() => written === 2 && socket.resume().bytesRead > 100_000, 10_000);
  await gateway.close();
  expect(recorded).toHaveLength(2);
});

describe('trouble', () => {
  it('stops at the first request after the budget is spent, until it is raised', async () => {
    let left = 200;
    const { post, received, gateway } = await setUp((response) => response.end(MESSAGE), {
      hasBudget: () => left > 0,
      record: async (usage) => void (left -= usage.input_tokens + usage.output_tokens),
    });
    expect([(await post()).status, (await post()).status]).toEqual([200, 200]);
    const refused = await post();
    expect([refused.status, refused.headers.get('x-should-retry')]).toEqual([402, 'false']);
    expect(await refused.json()).toMatchObject({ type: 'error', error: { type: 'billing_error' } });
    expect([received.length, gateway.trouble?.cause]).toEqual([2, 'budget']);
    left = 1000;
    expect([(await post()).status, gateway.trouble]).toEqual([200, undefined]);
  });

  it.each([
    [401, 'invalid x-api-key', 'key-refused', /ANTHROPIC_API_KEY/],
    [403, 'forbidden', 'key-refused', /ANTHROPIC_API_KEY/],
    [402, 'billing', 'key-refused', /Add credit/],
    [400, 'Your credit balance is too low to access the API.', 'key-refused', /Add credit/],
    [404, 'model: modle-1', 'fault', /modle-1.*replab\.toml/],
    [429, 'slow down', 'fault', /slow down/],
    [529, 'Overloaded', 'fault', /Overloaded/],
  ])('relays a %i (%s) as %s, until a success', async (status, message, cause, detail) => {
    const { post, gateway, received, recorded } = await setUp((response) =>
      received.length === 1
        ? response.writeHead(status, { 'retry-after': '7' }).end(apiError(message))
        : response.end(MESSAGE),
    );
    const reply = await post();
    expect([reply.status, await reply.text()]).toEqual([status, apiError(message)]);
    expect(reply.headers.get('retry-after')).toBe('7');
    expect(reply.headers.get('x-should-retry')).toBe(cause === 'fault' ? null : 'false');
    expect(gateway.trouble).toEqual({ cause, detail: expect.stringMatching(detail) });
    expect(recorded).toEqual([]);
    await post();
    expect(gateway.trouble).toBeUndefined();
  });

  it("leaves an ordinary 400 to the agent, even one that quotes a billing error's words", async () => {
    const { post, gateway } = await setUp((response) =>
      response.writeHead(400).end(apiError('Unknown field: Your credit balance is too low')),
    );
    expect([(await post()).status, gateway.trouble]).toEqual([400, undefined]);
  });

  it('takes an error in the middle of a stream for a fault, and charges its start', async () => {
    const stream = START + event('error', { error: { message: 'Overloaded' } });
    const { post, gateway, recorded } = await setUp((r) => r.writeHead(200, SSE).end(stream));
    expect(await (await post()).text()).toBe(stream);
    expect(gateway.trouble).toEqual({
      cause: 'fault',
      detail: expect.stringMatching(/Overloaded/),
    });
    expect(recorded).toMatchObject([{ input_tokens: 100 }]);
  });

  it('lets the client retry when the upstream cannot be reached', async () => {
    const { post, gateway, upstream } = await setUp(() => {});
    await once(upstream.close(), 'close');
    const reply = await post();
    expect([reply.status, reply.headers.get('x-should-retry')]).toEqual([502, null]);
    expect(gateway.trouble).toEqual({ cause: 'fault', detail: expect.stringMatching(/REFUSED/) });
  });

  it('refuses the key when the lab has none', async () => {
    const { post, gateway } = await setUp(() => {}, { upstream: undefined });
    expect(gateway.trouble).toBeUndefined();
    const reply = await post();
    expect([reply.status, reply.headers.get('x-should-retry')]).toEqual([401, 'false']);
    expect(gateway.trouble?.cause).toBe('key-refused');
  });

  it('serves nothing more once usage could not be recorded', async () => {
    const { post, gateway, received } = await setUp((response) => response.end(MESSAGE), {
      record: () => Promise.reject(new Error('the log is down')),
    });
    expect([(await post()).status, (await post()).status]).toEqual([200, 503]);
    expect(received).toHaveLength(1);
    expect(gateway.trouble).toEqual({ cause: 'fault', detail: expect.stringMatching(/is down/) });
  });
});
