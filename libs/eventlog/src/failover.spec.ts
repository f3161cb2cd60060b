import { randomBytes } from 'node:crypto';
import { jetstream, jetstreamManager } from '@nats-io/jetstream';
import { connect } from '@nats-io/transport-node';
import { expect, it, onTestFinished } from 'vitest';
import { history, note, startBus } from '../../../test/support/bus.ts';
import { startRelay } from '../../../test/support/relay.ts';
import { EventLog } from './event-log.ts';
import { FAILOVER_MS, withFailover } from './failover.ts';
import { silentServer } from './room.ts';

// One server stands in for three here. test/faults/ has the real thing.
async function through(url: string, timeout = FAILOVER_MS) {
  const connection = withFailover(await connect({ servers: url, reconnectTimeWait: 50 }), true);
  onTestFinished(() => connection.close());
  const client = jetstream(connection, { timeout });
  const manager = await jetstreamManager(connection, { timeout, checkAPI: false });
  return { connection, log: new EventLog(client, manager) };
}

it('stores an event once, and says so, when it is sent again for a lost acknowledgement', async () => {
  const { bus, server } = await startBus();
  let losses = 0;
  const relay = await startRelay(
    server.url,
    (packet) => packet.includes('"stream":"REPLAB_LOG"') && losses === 0 && ++losses > 0,
  );
  const { log } = await through(relay.url);

  expect(await log.append(history('a'), undefined, note())).toMatchObject({ sequence: 1 });
  expect([losses, await bus.log.lastSequence()]).toEqual([1, 1]);
});

it('asks again while there is no leader, or a rival write is undecided', async () => {
  const { server, outsider } = await startBus();
  const { connection } = await through(server.url);
  const asking = connection.request('$JS.API.TRIAL', '', { timeout: FAILOVER_MS });
  await connection.flush();
  const answers = [{ error: { err_code: 10008 } }, { error: { err_code: 10164 } }, { seq: 1 }];
  (await outsider()).connection.subscribe('$JS.API.TRIAL', {
    callback: (_, message) => void message.respond(JSON.stringify(answers.shift())),
  });
  expect((await asking).json()).toEqual({ seq: 1 });
});

it('leaves a server that has gone silent, even with more to send than a socket holds', async () => {
  const { server } = await startBus();
  const relay = await startRelay(server.url);
  const { connection, log } = await through(relay.url);
  relay.freeze();
  const megabyte = randomBytes(1_000_000);
  for (let count = 0; count < 20; count++) connection.publish('ballast', megabyte);

  expect(await log.append(history('a'), undefined, note())).toMatchObject({ sequence: 1 });
});

it('gives up in words when its time is up', async () => {
  const { server } = await startBus();
  const relay = await startRelay(server.url);
  const { log } = await through(relay.url, 2000);
  relay.freeze();

  const error = await log.append(history('a'), undefined, note()).catch((error) => error);
  expect(error.message).toBe("The lab's NATS servers gave no answer in 2 seconds");
  expect(silentServer(error)).toMatchObject({ code: 'lab-unreachable' });
});
