import { Refusal } from '@replab/contracts';
import { unseal, type Arrival, type Bus, type Head } from '@replab/eventlog';
import type { Replication } from '@replab/replication';
import type { Source } from './copy-records.ts';
import { Reader, type Entry } from './reader.ts';

const BATCH = 2000;

/**
 * Every replication's state, or why it cannot be read, from one pass over the log. Loading each in
 * turn would take a consumer apiece. Those that are half copied are left out.
 */
export async function replay(
  bus: Pick<Bus, 'log' | 'keyring'>,
  visit?: (entry: Entry) => void,
): Promise<Map<string, Replication | Refusal>> {
  const { log, keyring } = bus;
  const last = await log.lastSequence();
  // What an event rests on, a copy's record or a revocation, comes before it in the stream.
  const copies = new Set(await log.names('copy'));
  await keyring.learnThrough(last);
  const read: Source['log']['read'] = async (history, head) =>
    copies.has(history.name) ? log.read(history, head) : [];

  const folds = new Map<string, { reader: Reader; head?: Head; refusal?: Refusal }>();
  for await (const batch of inBatches(log, last)) {
    for (const [name, arrivals] of batch) {
      const fold = folds.get(name) ?? { reader: new Reader({ log: { read }, keyring }, name) };
      folds.set(name, fold);
      if (fold.refusal) continue;
      try {
        const events = arrivals.map(
          ({ bytes, sequence }) => (fold.head = { ...unseal(bytes, name, fold.head), sequence }),
        );
        await fold.reader.take(events, visit);
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        fold.refusal = error;
      }
    }
  }
  return new Map(
    [...folds.keys()].sort().flatMap((name) => {
      const found = folds.get(name)?.refusal ?? folds.get(name)?.reader.position?.state;
      return found ? [[name, found]] : [];
    }),
  );
}

/** Replications' events up to a sequence, some at a time, by name. */
async function* inBatches(log: Bus['log'], last: number) {
  if (last === 0) return;
  const tail = await log.tail(0);
  try {
    let batch = new Map<string, Arrival[]>();
    for await (const arrival of tail) {
      const { history, sequence } = arrival;
      if (history.kind === 'replication') {
        if (!batch.get(history.name)?.push(arrival)) batch.set(history.name, [arrival]);
      }
      if (sequence < last && sequence % BATCH !== 0) continue;
      yield batch;
      if (sequence >= last) return;
      batch = new Map();
    }
  } finally {
    await tail.stop();
  }
  throw new Refusal(
    'lab-unreachable',
    'The connection ended while the log was being read.',
    'Try again.',
  );
}
