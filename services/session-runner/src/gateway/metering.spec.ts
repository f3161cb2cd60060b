import type * as http from 'node:http';
import { brotliCompressSync, deflateSync, gzipSync } from 'node:zlib';
import { expect, it, onTestFinished, vi } from 'vitest';
import {
  END,
  gate,
  MESSAGE,
  METERED,
  poll,
  says,
  setUp,
  SSE,
  START,
  USAGE,
  watch,
} from '../../../../test/support/gateway.ts';

it('takes the last of the cumulative counts, however the stream is split', async () => {
  const stream = START + says('β = −0.0456') + END;
  const { post, total } = await setUp((response) => {
    response.writeHead(200, SSE);
    for (const byte of Buffer.from(stream.replaceAll('\n', '\r\n'))) {
      response.write(Buffer.of(byte));
    }
    response.end();
  });
  expect(await (await post()).text()).toBe(stream);
  expect(total()).toEqual(METERED);
});

it.each([
  ['identity', Buffer.from as (text: string) => Buffer],
  ['gzip', gzipSync],
  ['deflate', deflateSync],
  ['br', brotliCompressSync],
])('meters whole and streamed replies encoded as %s', async (encoding, encode) => {
  const bodies = [MESSAGE, START + END];
  const { post, total, received } = await setUp((response) => {
    const headers = { ...(received.length > 1 && SSE), 'content-encoding': encoding };
    response.writeHead(200, headers).end(encode(bodies[received.length - 1]!));
  });
  expect([await (await post()).text(), await (await post()).text()]).toEqual(bodies);
  expect(total()).toMatchObject({ input_tokens: 200, output_tokens: 100 });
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

it('passes on no content before the input is recorded, nor the end before the output is', async () => {
  const writes: (() => void)[] = [];
  const stream = START + says('Hello') + END;
  const { open } = await setUp((response) => response.writeHead(200, SSE).end(stream), {
    record: () => new Promise((stored) => writes.push(stored)),
  });
  const seen = watch(open());
  await poll(() => writes.length).toBe(1);
  expect(seen.text).toBe('');
  writes[0]!();
  await poll(() => writes.length === 2 && seen.text).toContain('"output_tokens":50');
  expect(seen.text).not.toContain('message_stop');
  writes[1]!();
  await poll(() => seen.text).toBe(stream);
});

it("records a long reply's output as it grows, in parts that add up to the final count", async () => {
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  onTestFinished(() => void vi.useRealTimers());
  const finished = gate();
  const content = START + says(' several words').repeat(20);
  const { open, recorded, total } = await setUp((response) => {
    response.writeHead(200, SSE).write(content);
    finished.opened.then(() => response.end(END));
  });
  const seen = watch(open());
  await vi.waitUntil(() => seen.text === content, 20_000);
  await vi.advanceTimersByTimeAsync(60_000);
  finished.open();
  await vi.waitUntil(() => seen.text === content + END, 20_000);
  expect(recorded.map((part) => part.output_tokens)).toEqual([1, 34, 15]);
  expect(total()).toEqual(METERED);
});

it.each(['end', 'destroy'] as const)(
  'charges a stream cut short by %s for what was seen, and breaks it off',
  async (cut) => {
    const { post, total, gateway } = await setUp((response) =>
      response.writeHead(200, SSE).write(START + says('x'.repeat(400)), () => response[cut]()),
    );
    await expect(post().then((reply) => reply.text())).rejects.toThrow();
    expect(total()).toMatchObject({ input_tokens: 100, output_tokens: 101 });
    expect(gateway.trouble?.cause).toBe('outage');
  },
);

it('charges a stream that the client abandons, and stops it upstream', async () => {
  const { open, total, received, gateway } = await setUp((response) =>
    response.writeHead(200, SSE).write(START + says('x'.repeat(400))),
  );
  const request = open();
  const seen = watch(request);
  await poll(() => seen.text).toContain('xxx');
  request.destroy();
  await poll(total).toMatchObject({ input_tokens: 100, output_tokens: 101 });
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

it('aborts what is in flight when it closes, and waits until that is recorded', async () => {
  const stored = gate();
  const order: string[] = [];
  const { open, gateway, post, received } = await setUp(() => {}, {
    record: (usage) => (order.push(`recording ${usage.input_tokens}`), stored.opened),
  });
  open(undefined, JSON.stringify('words '.repeat(1000)));
  await poll(() => received.length).toBe(1);
  const closed = gateway.close().then(() => order.push('closed'));
  await expect(post()).rejects.toThrow();
  await poll(() => order).toEqual(['recording 1501']);
  stored.open();
  await closed;
  expect(gateway.trouble).toBeUndefined();
});
