// Prints each checkpoint that opens, and goes on where it left off. It uses none of replab's code.
import { checkServerIdentity } from 'node:tls';
import { jetstream, jetstreamManager } from '@nats-io/jetstream';
import { connect } from '@nats-io/transport-node';

const STREAM = 'REPLAB_LOG';
const DURABLE = 'subscriber-example';

const { REPLAB_NATS_URL: address, REPLAB_NATS_CA: caFile } = process.env;
if (!address) throw new Error('Set REPLAB_NATS_URL, as in nats://USER:PASSWORD@HOST:4222.');
const urls = address.split(',').map((text) => new URL(text));
const [url = new URL(address)] = urls;
const [user, pass] = [url.username, url.password].map(decodeURIComponent);
/** @type {Pick<import('node:tls').ConnectionOptions, 'checkServerIdentity'> & { caFile: string | undefined }} */
const tls = {
  caFile,
  // Left to itself, the client holds a server that is named by its IP address to be "localhost".
  checkServerIdentity(_, certificate) {
    const hosts = urls.map(({ hostname }) => hostname.replace(/^\[|\]$/g, ''));
    const errors = hosts.map((host) => checkServerIdentity(host, certificate));
    return errors.includes(undefined) ? undefined : errors[0];
  },
};
const connection = await connect({
  servers: urls.map(({ host }) => host),
  ...(pass ? { user, pass } : user ? { token: user } : {}),
  ...((caFile || url.protocol === 'tls:') && { tls }),
  // A deployed lab lets each user hear replies only under its own name.
  ...(pass && { inboxPrefix: `_INBOX.${user}` }),
  maxReconnectAttempts: -1,
});

// Asking again for the same consumer changes nothing, so it keeps its place.
const manager = await jetstreamManager(connection, { checkAPI: false });
await manager.consumers.add(STREAM, {
  durable_name: DURABLE,
  filter_subject: 'replab.log.replication.*',
  ack_policy: 'explicit',
  max_ack_pending: 1,
});

const consumer = await jetstream(connection).consumers.get(STREAM, DURABLE);
const messages = await consumer.consume();
for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => messages.stop());
for await (const message of messages) {
  const { type, number, data } = JSON.parse(message.string());
  // A fork's copied events have the original's name in `subject`, so take it from the NATS subject.
  const name = message.subject.split('.').at(-1);
  if (type === 'replab.checkpoint.opened') {
    console.log(`${name}, event ${number}: checkpoint ${JSON.stringify(data.checkpoint)} opened`);
  }
  message.ack();
}
await connection.drain();
