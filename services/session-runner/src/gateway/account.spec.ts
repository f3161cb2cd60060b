import { expect, it } from 'vitest';
import { gate, MESSAGE, poll, setUp } from '../../../../test/support/gateway.ts';

/** Each reply uses 170 tokens, which cost $0.00094. */
const bounded = { model: 'model-1', max_tokens: 50, messages: [{ role: 'user', content: 'Hi' }] };
const asking = (more = {}) => ({ body: JSON.stringify({ ...bounded, ...more }) });

it('stops at the first request after the budget is spent, until it is raised', async () => {
  const budget = { tokens: 200 };
  const { post, received, gateway, troubles } = await setUp((r) => r.end(MESSAGE), { budget });
  expect([(await post()).status, (await post()).status]).toEqual([200, 200]);
  const refused = await post();
  expect([refused.status, refused.headers.get('x-should-retry')]).toEqual([402, 'false']);
  expect(await refused.json()).toMatchObject({ type: 'error', error: { type: 'billing_error' } });
  expect([received.length, troubles]).toMatchObject([2, [{ cause: 'budget' }]]);
  budget.tokens = 1000;
  expect([(await post()).status, gateway.trouble]).toEqual([200, undefined]);
});

/** Opens eight requests, and answers none until the gateway has read them all. */
async function eightAtOnce(budget, init = asking()) {
  const all = gate();
  const counts = { read: 0, open: 0, mostOpen: 0 };
  const { post, spent } = await setUp(
    async (response) => {
      counts.mostOpen = Math.max(counts.mostOpen, ++counts.open);
      await all.opened;
      response.end(MESSAGE, () => counts.open--);
    },
    { budget, onProgress: () => ++counts.read === 8 && all.open() },
  );
  const replies = await Promise.all(Array.from({ length: 8 }, () => post(undefined, init)));
  return { served: replies.filter(({ ok }) => ok).length, ...counts, ...spent() };
}

it.each([{ tokens: 400 }, { usd: 0.002 }])(
  'lets eight requests at once pass a budget of %j by one at most',
  async (budget) => {
    expect(await eightAtOnce(budget)).toMatchObject({ served: 3, tokens: 510 });
  },
);

it.each([
  ['no limit on its output', { max_tokens: undefined }],
  ["a tool of the upstream's", { tools: [{ type: 'web_search_20250305', name: 'web_search' }] }],
  ['a document', { messages: [{ content: [{ type: 'document', source: { type: 'url' } }] }] }],
])('admits no request beside one with %s', async (_, more) => {
  expect(await eightAtOnce({ tokens: 1e9 }, asking(more))).toMatchObject({
    served: 8,
    mostOpen: 1,
  });
});

it('lets requests run side by side while what is left covers their worst', async () => {
  const third = gate();
  const { post } = await setUp(
    (response, nth) => (nth === 3 && third.open(), third.opened.then(() => response.end(MESSAGE))),
    { budget: { tokens: 5000 } },
  );
  const replies = await Promise.all([1, 2, 3].map(() => post(undefined, asking())));
  expect(replies.map(({ status }) => status)).toEqual([200, 200, 200]);
});

it('sends nothing upstream for a client that left while it waited', async () => {
  const first = gate();
  let read = 0;
  const { open, post, received, clientHasLeft } = await setUp(
    (response) => first.opened.then(() => response.end(MESSAGE)),
    { budget: { tokens: 1e6 }, onProgress: () => read++ },
  );
  const requests = [open(), open()];
  await poll(() => [read, received.length]).toEqual([2, 1]);
  for (const request of requests) request.destroy();
  await clientHasLeft();
  first.open();
  await post();
  expect(received).toHaveLength(2);
});

it('spends nothing while the budget cannot be read', async () => {
  const { post, received, gateway } = await setUp((response) => response.end(MESSAGE), {
    balance: () => Promise.reject(new Error('the log is down')),
  });
  expect([(await post()).status, received]).toEqual([503, []]);
  expect(gateway.trouble).toEqual({ cause: 'fault', detail: expect.stringMatching(/is down/) });
});
