import { fileURLToPath } from 'node:url';
import type { Host } from './host.ts';

const WITNESS = fileURLToPath(new URL('witness.js', import.meta.url));

export type Event = ReturnType<typeof parseEvent>;

/** An event in the words of these tests: its type is short, and `name` is its history's. */
function parseEvent(bytes: string) {
  const { type, subject: name, number, time, data } = JSON.parse(bytes);
  return { type: type.replace('replab.', ''), name, number, time, data, bytes };
}

/** Runs witness.js on a host, and keeps what it sees. */
export async function startWitness(host: Host, env: object, fail: (error: Error) => void) {
  const child = host.spawn([process.execPath, WITNESS], {
    env: { ...env },
    stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
  });
  child.once('exit', () => host.isUp && fail(new Error('The witness ended.')));
  /** The log, as each event was when it was first read. */
  const events: Event[] = [];
  const webhooks: Event[] = [];
  const asked = [];
  child.on('message', ({ event, webhook, id, answer, error }) => {
    if (event) events.push(parseEvent(event));
    else if (webhook) webhooks.push(parseEvent(webhook));
    else if (error) asked[id].reject(new Error(error));
    else asked[id].resolve(answer);
  });
  const ask = (errand: string, ...words: unknown[]) =>
    new Promise((resolve, reject) => {
      const id = asked.push({ resolve, reject }) - 1;
      child.send({ id, errand, words }, (error) => error && reject(error));
    });
  const readLog = async (): Promise<Event[]> => (await ask('log')).map(parseEvent);
  await readLog();
  return { events, webhooks, ask, readLog };
}
