import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:https';
import { expect, it } from 'vitest';
import {
  apiError,
  event,
  KEY,
  listen,
  MESSAGE,
  METERED,
  poll,
  setUp,
  SSE,
  START,
} from '../../../../test/support/gateway.ts';

const refusing =
  (status: number, body: string, headers = {}) =>
  (response, nth) =>
    nth === 1 ? response.writeHead(status, headers).end(body) : response.end(MESSAGE);
const PATIENT = { retryMs: 60_000 };

it.each([
  ['messages', 401, 'invalid x-api-key', '', 'key-refused', /ANTHROPIC_API_KEY/],
  ['messages', 403, 'forbidden', '', 'key-refused', /ANTHROPIC_API_KEY/],
  ['messages', 402, 'billing', '', 'key-refused', /Add credit/],
  [
    'messages',
    400,
    'Your credit balance is too low to access the API.',
    '',
    'key-refused',
    /credit/,
  ],
  ['messages', 429, 'You have reached your API usage limits.', '', 'key-refused', /Add credit/],
  ['messages', 404, 'model: modle-1', '', 'fault', /modle-1.*replab\.toml.*ANTHROPIC_BASE_URL/],
  ['responses', 401, 'Incorrect API key', 'invalid_api_key', 'key-refused', /OPENAI_API_KEY/],
  ['responses', 429, 'No quota', 'insufficient_quota', 'key-refused', /credit.*OPENAI_API_KEY/],
  ['responses', 429, 'Request too large for model-1', 'rate_limit_exceeded', 'fault', /Raise it/],
  ['responses', 400, 'No modle-1', 'model_not_found', 'fault', /modle-1.*OPENAI_BASE_URL/],
])('never retries /v1/%s after a %i (%s)', async (api, status, message, code, cause, detail) => {
  const error = apiError(message, { code });
  const { post, gateway, recorded, troubles } = await setUp(refusing(status, error), PATIENT);
  const reply = await post(`/v1/${api}`);
  expect([reply.status, await reply.text()]).toEqual([status, error]);
  expect(reply.headers.get('x-should-retry')).toBe('false');
  expect(gateway.trouble).toEqual({ cause, detail: expect.stringMatching(detail) });
  expect([troubles, recorded]).toEqual([[gateway.trouble], []]);
  await post();
  expect(gateway.trouble).toBeUndefined();
});

it.each([408, 429, 500, 503, 529])(
  'passes a %i on as an outage when it may not wait',
  async (status) => {
    const { post, gateway } = await setUp(
      refusing(status, apiError('Later'), { 'retry-after': '7' }),
    );
    const reply = await post();
    expect([reply.status, reply.headers.get('retry-after')]).toEqual([status, '7']);
    expect(reply.headers.get('x-should-retry')).toBeNull();
    const detail = expect.stringMatching(/Later/);
    expect(gateway.trouble).toEqual({ cause: 'outage', detail, retryAfterMs: 7000 });
  },
);

it('holds a request through a rate limit and a dropped connection, and charges it once', async () => {
  const arrivals: number[] = [];
  const { post, gateway, troubles, total } = await setUp((response, nth) => {
    arrivals.push(performance.now());
    if (nth === 1) response.writeHead(429, { 'retry-after-ms': '900' }).end();
    else if (nth === 2) response.destroy();
    else response.end(MESSAGE);
  }, PATIENT);
  expect(await (await post()).text()).toBe(MESSAGE);
  expect(arrivals[1]! - arrivals[0]!).toBeGreaterThan(890);
  expect(troubles).toMatchObject([{ cause: 'outage', retryAfterMs: 900 }, { cause: 'outage' }]);
  expect([gateway.trouble, total()]).toEqual([undefined, METERED]);
});

it('gives the last error once it has tried for as long as it may', async () => {
  const { post, received } = await setUp((r, nth) => r.writeHead(529).end(apiError(`Try ${nth}`)), {
    retryMs: 3000,
  });
  expect(await (await post()).text()).toBe(apiError(`Try ${received.length}`));
  expect(received.length).toBeOneOf([2, 3, 4]);
});

it('does not hold a request when the upstream asks for longer than it may wait', async () => {
  const headers = { 'retry-after': new Date(Date.now() + 3_600_000).toUTCString() };
  const { post, gateway } = await setUp(refusing(429, '', headers), PATIENT);
  expect((await post()).status).toBe(429);
  expect(gateway.trouble?.retryAfterMs).toBeGreaterThan(3_500_000);
});

it('checks the budget again before it tries again', async () => {
  const budget = { tokens: 1000 };
  const { post, received } = await setUp(
    (response) => ((budget.tokens = 0), response.writeHead(503).end()),
    { ...PATIENT, budget },
  );
  expect([(await post()).status, received.length]).toEqual([402, 1]);
});

it('stops waiting when it closes, and charges nothing', async () => {
  const { open, gateway, troubles, recorded, received } = await setUp(
    refusing(429, '', { 'retry-after': '200' }),
    { retryMs: 240_000 },
  );
  open();
  await poll(() => troubles.length).toBe(1);
  await gateway.close();
  expect([received.length, recorded, gateway.trouble?.cause]).toEqual([1, [], 'outage']);
});

it('takes an overload in the middle of a stream for an outage, but cannot try again', async () => {
  const stream = START + event('error', { error: { type: 'overloaded_error', message: 'Full' } });
  const { post, gateway, recorded } = await setUp(
    (r) => r.writeHead(200, SSE).end(stream),
    PATIENT,
  );
  expect(await (await post()).text()).toBe(stream);
  expect(gateway.trouble).toEqual({ cause: 'outage', detail: expect.stringMatching(/Full/) });
  expect(recorded).toMatchObject([{ input_tokens: 100 }]);
});

it('takes a certificate that nobody vouches for as a fault', async () => {
  const request =
    'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=spec -keyout -';
  const pem = execFileSync('openssl', request.split(' '), { stdio: 'pipe' });
  const url = (await listen(createServer({ key: pem, cert: pem }))).replace('http', 'https');
  const env = { ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: KEY };
  const { post, troubles } = await setUp(() => {}, { ...PATIENT, env });
  expect((await post()).status).toBe(502);
  expect(troubles).toEqual([{ cause: 'fault', detail: expect.stringMatching(/certificate/) }]);
});

it("leaves an ordinary 400 to the agent, even one that quotes a billing error's words", async () => {
  const { post, gateway } = await setUp((response) =>
    response.writeHead(400).end(apiError('Unknown field: Your credit balance is too low')),
  );
  expect([(await post()).status, gateway.trouble]).toEqual([400, undefined]);
});

it('lets the client retry when the upstream cannot be reached', async () => {
  const { post, gateway, upstream } = await setUp(() => {});
  await once(upstream.close(), 'close');
  const reply = await post();
  expect([reply.status, reply.headers.get('x-should-retry')]).toEqual([502, null]);
  expect(gateway.trouble).toEqual({ cause: 'outage', detail: expect.stringMatching(/REFUSED/) });
});

it('serves nothing more once usage could not be recorded', async () => {
  const { post, gateway, received } = await setUp((response) => response.end(MESSAGE), {
    record: () => Promise.reject(new Error('the log is down')),
  });
  expect([(await post()).status, (await post()).status]).toEqual([200, 503]);
  expect(received).toHaveLength(1);
  expect(gateway.trouble).toEqual({ cause: 'fault', detail: expect.stringMatching(/is down/) });
});

it.each([
  ['messages', {}, /Set ANTHROPIC_API_KEY/],
  ['responses', { ANTHROPIC_API_KEY: KEY }, /Set OPENAI_API_KEY/],
  ['responses', { OPENAI_API_KEY: 'two words' }, /OPENAI_API_KEY holds a space/],
])('refuses the key for /v1/%s when the lab has %j', async (api, env, detail) => {
  const { post, gateway, troubles } = await setUp(() => {}, { env });
  expect(gateway.trouble).toBeUndefined();
  const reply = await post(`/v1/${api}`);
  expect([reply.status, reply.headers.get('x-should-retry')]).toEqual([401, 'false']);
  expect(troubles).toEqual([{ cause: 'key-refused', detail: expect.stringMatching(detail) }]);
});
