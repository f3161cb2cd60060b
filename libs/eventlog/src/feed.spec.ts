import { connectBus } from '@replab/eventlog';
import { expect, it, onTestFinished } from 'vitest';
import { appendNotes, history, PATIENTLY, startBus } from '../../../test/support/bus.ts';
import { startRelay } from '../../../test/support/relay.ts';

it('tells of an event that the network lost, though none follows it', async () => {
  const { bus, server } = await startBus();
  let losses = 0;
  const relay = await startRelay(
    server.url,
    (packet) => /MSG replab\.log\./.test(packet) && losses++ === 0,
  );
  const far = await connectBus({ url: relay.url, reconnect: true });
  onTestFinished(() => far.close());
  const seen = [];
  await far.log.follow(history('a'), 0, (_, sequence) => seen.push(sequence));

  await appendNotes(bus, 'a');

  await expect.poll(() => seen, PATIENTLY).toEqual([1]);
  expect(losses).toBe(2);
});
