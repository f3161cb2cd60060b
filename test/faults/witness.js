// The test's eyes and hands on the network. It uses plain clients, and none of replab's code.
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import { jetstreamManager } from '@nats-io/jetstream';
import { connect } from '@nats-io/transport-node';
import pg from 'pg';

const LOG = 'REPLAB_LOG';
const { REPLAB_NATS_URL = '', REPLAB_NATS_CA = '', DATABASE_URL, WEBHOOK_PORT } = process.env;
const addresses = REPLAB_NATS_URL.split(',').map((address) => new URL(address));

/** One for each server, so that no fault leaves it blind for long. */
const managers = await Promise.all(
  addresses.map(async ({ host, hostname }) => {
    const connection = await connect({
      ...{ servers: host, user: addresses[0]?.username ?? '', pass: addresses[0]?.password ?? '' },
      tls: /** @type {{}} */ ({ caFile: REPLAB_NATS_CA, host: hostname }),
      ...{ waitOnFirstConnect: true, maxReconnectAttempts: -1, pingInterval: 3000, timeout: 5000 },
    });
    return jetstreamManager(connection, { timeout: 1500, checkAPI: false });
  }),
);

/**
 * Asks the server that answered last, and then each other in turn, until one answers.
 * @template Value
 * @param {(streams: import('@nats-io/jetstream').StreamAPI) => Promise<Value>} question
 */
async function ask(question) {
  for (;;) {
    const [manager] = managers;
    try {
      if (manager) return await question(manager.streams);
    } catch {
      if (manager === managers[0]) managers.push(...managers.splice(0, 1));
      await setTimeout(100);
    }
  }
}

/** @param {number} seq */
async function eventAt(seq) {
  const message = await ask((streams) => streams.getMessage(LOG, { seq }));
  return message?.string();
}

/** @type {Record<string, (...words: any[]) => Promise<unknown>>} */
const ERRANDS = {
  cluster: (/** @type {string} */ stream) =>
    ask(async (streams) => (await streams.info(stream)).cluster),
  async log() {
    const { state } = await ask((streams) => streams.info(LOG));
    const events = [];
    for (let seq = 1; seq <= state.last_seq; seq++) events.push(await eventAt(seq));
    return events;
  },
  async liveState(/** @type {string} */ name) {
    const last_by_subj = `$KV.replab-state.state.${name}`;
    const message = await ask((streams) => streams.getMessage('KV_replab-state', { last_by_subj }));
    return message?.json();
  },
  async fetch(/** @type {string} */ url, /** @type {RequestInit} */ options) {
    const response = await fetch(url, { ...options, signal: AbortSignal.timeout(20_000) });
    return { status: response.status, body: await response.text() };
  },
  async query(/** @type {string} */ sql) {
    const client = new pg.Client(DATABASE_URL);
    await client.connect();
    const { rows } = await client.query(sql).finally(() => client.end());
    return /** @type {unknown[]} */ (rows);
  },
};

process.on('message', (/** @type {{ id: number, errand: string, words: unknown[] }} */ asked) => {
  ERRANDS[asked.errand]?.(...asked.words).then(
    (answer) => process.send?.({ id: asked.id, answer }),
    (/** @type {unknown} */ error) => process.send?.({ id: asked.id, error: String(error) }),
  );
});

createServer((request, response) => {
  text(request).then(
    (webhook) => process.send?.({ webhook }, () => response.writeHead(204).end()),
    () => response.destroy(),
  );
}).listen(Number(WEBHOOK_PORT));

for (let seq = 1; ;) {
  const event = await eventAt(seq);
  if (event === undefined) await setTimeout(150);
  else process.send?.({ event, seq: seq++ });
}
