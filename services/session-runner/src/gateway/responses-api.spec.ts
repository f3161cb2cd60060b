import { once } from 'node:events';
import { expect, it } from 'vitest';
import {
  event,
  gate,
  KEY,
  METERED,
  poll,
  setUp,
  SSE,
  watch,
} from '../../../../test/support/gateway.ts';

const PATH = '/v1/responses';
const usage = {
  input_tokens: 3120,
  input_tokens_details: { cached_tokens: 3000, cache_write_tokens: 20 },
  output_tokens: 50,
  output_tokens_details: { reasoning_tokens: 30 },
};
const RESPONSE = { model: 'model-1', usage };
const CREATED = event('response.created', { response: { model: 'model-1', usage: null } });
const DELTA = event('response.output_text.delta', { delta: 'x'.repeat(40) });
const ended = (how = 'completed') => event(`response.${how}`, { response: RESPONSE });
const failed = (code: string) =>
  event('error', { code, message: 'No' }) +
  event('response.failed', { response: { usage: null, error: { code, message: 'No' } } });

it("sends OpenAI's key to OpenAI's address, and counts cached input apart", async () => {
  const { post, received, total } = await setUp((r) => r.end(JSON.stringify(RESPONSE)));
  expect(await (await post(PATH)).json()).toEqual(RESPONSE);
  const { url, headers } = received[0]!.request;
  expect([url, headers.authorization, headers['x-api-key']]).toEqual([
    '/other/v1/responses',
    `Bearer other-${KEY}`,
    undefined,
  ]);
  expect(total()).toEqual(METERED);
});

it.each([
  ['that is completed', CREATED + DELTA + ended()],
  ['that reaches its limit', CREATED + DELTA + ended('incomplete')],
  ['whose events have no names', (CREATED + DELTA + ended()).replace(/^event.*\n/gm, '')],
])('meters a stream %s', async (_, stream) => {
  const { post, total } = await setUp((response) => response.writeHead(200, SSE).end(stream));
  expect(await (await post(PATH)).text()).toBe(stream);
  expect(total()).toEqual(METERED);
});

it.each([
  [{ background: true }, 'background'],
  [{ prompt: { id: 'pmpt_1' } }, 'prompt'],
  [{ service_tier: 'priority' }, 'priority'],
  [{ tools: [{ type: 'function' }, { type: 'web_search' }] }, 'web_search'],
  [{ input: [{ tools: [{ type: 'namespace', tools: [{ type: 'mcp' }] }] }] }, 'mcp'],
  ['not a request', 'JSON'],
])('refuses %j, which it could not meter', async (request, named) => {
  const { post, received, gateway } = await setUp(() => {});
  const reply = await post(PATH, { body: JSON.stringify(request) });
  expect([reply.status, received, gateway.trouble]).toEqual([400, [], undefined]);
  expect((await reply.json()).error.message).toContain(named);
});

it('charges an estimate for a stream that is cut before its count, but not for base64', async () => {
  const { open, gateway, recorded } = await setUp((r) =>
    r.writeHead(200, SSE).write(CREATED + DELTA),
  );
  const words = JSON.stringify({ input: 'word '.repeat(800), picture: '' });
  const seen = watch(open(PATH, words.replace('""', `"${'QUJD'.repeat(100_000)}"`)));
  await poll(() => seen.text).toBe(CREATED + DELTA);
  await gateway.close();
  expect(recorded).toMatchObject([
    { model: 'model-1', input_tokens: Math.ceil(words.length / 4), output_tokens: 10 },
  ]);
});

it('reads an abandoned stream to its end, to learn what it cost', async () => {
  const left = gate();
  const { open, total, clientHasLeft } = await setUp((response) => {
    response.writeHead(200, SSE).write(CREATED + DELTA);
    left.opened.then(() => response.end(DELTA + ended()));
  });
  const request = open(PATH);
  await once(request, 'response');
  request.destroy();
  await clientHasLeft();
  left.open();
  await poll(total).toEqual(METERED);
});

it('tries again, unseen and at no charge, a stream that fails as soon as it opens', async () => {
  const streams = [CREATED + failed('server_is_overloaded'), CREATED + DELTA + ended()];
  const { post, total, troubles } = await setUp(
    (response, nth) => response.writeHead(200, SSE).end(streams[nth - 1]),
    { retryMs: 60_000 },
  );
  expect(await (await post(PATH)).text()).toBe(streams[1]);
  expect([total(), troubles]).toMatchObject([METERED, [{ cause: 'outage' }]]);
});

it.each([
  ['insufficient_quota', 'key-refused'],
  ['context_length_exceeded', undefined],
  ['unheard_of', 'fault'],
])('passes on whole a stream that fails with %s', async (code, cause) => {
  const stream = CREATED + failed(code);
  const { post, gateway, recorded } = await setUp((r) => r.writeHead(200, SSE).end(stream), {
    retryMs: 60_000,
  });
  expect(await (await post(PATH)).text()).toBe(stream);
  expect([gateway.trouble?.cause, recorded]).toEqual([cause, []]);
});
