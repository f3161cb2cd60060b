import { onlyRefusal, Refusal } from '@replab/contracts';
import { unseal, type Arrival, type Bus, type Head, type StoredEvent } from '@replab/eventlog';
import type { Replication } from '@replab/replication';
import type { Source } from './copy-records.ts';
import { Reader, type Entry } from './reader.ts';

const BATCH = 250;

interface Fold {
  readonly reader: Reader;
  /** The end of its chain, which is ahead of the reader. */
  head?: Head;
  /** Why the chain ends there. */
  breach?: Refusal;
  /** Why the reader has stopped. */
  refusal?: Refusal;
}

interface Batch {
  readonly runs: ReadonlyMap<Fold, readonly StoredEvent[]>;
  readonly checking?: Promise<void>;
}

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

  const folds = new Map<string, Fold>();
  const foldOf = (name: string) => {
    const fold = folds.get(name) ?? { reader: new Reader({ log: { read }, keyring }, name) };
    folds.set(name, fold);
    return fold;
  };
  const advance = async ({ runs, checking }: Batch) => {
    await checking;
    for (const [fold, events] of runs) {
      if (fold.refusal) continue;
      await fold.reader.take(events, visit).catch((error: unknown) => {
        fold.refusal = onlyRefusal(error);
      });
    }
  };
  // One batch's signatures are checked while the next is read.
  let earlier: Batch = { runs: new Map() };
  for await (const arrivals of inBatches(log, last)) {
    const runs = chained(arrivals, foldOf);
    const checking = keyring.checkAhead([...runs.values()].flat());
    await advance(earlier);
    earlier = { runs, checking };
  }
  await advance(earlier);
  return new Map(
    [...folds.keys()].sort().flatMap((name) => {
      const { refusal, breach, reader } = foldOf(name);
      const found = refusal ?? breach ?? reader.position?.state;
      return found ? [[name, found]] : [];
    }),
  );
}

/** Each replication's events among the arrivals, as far as its chain holds. */
function chained(arrivals: readonly Arrival[], foldOf: (name: string) => Fold) {
  const runs = new Map<Fold, StoredEvent[]>();
  for (const { history, bytes, sequence } of arrivals) {
    const fold = history.kind === 'replication' ? foldOf(history.name) : undefined;
    if (!fold || fold.breach) continue;
    try {
      const event = Object.assign(unseal(bytes, history.name, fold.head), { sequence });
      fold.head = event;
      if (!runs.get(fold)?.push(event)) runs.set(fold, [event]);
    } catch (error) {
      fold.breach = onlyRefusal(error);
    }
  }
  return runs;
}

/** The log up to a sequence, some events at a time. */
async function* inBatches(log: Bus['log'], last: number) {
  if (last === 0) return;
  const tail = await log.tail(0);
  try {
    let batch: Arrival[] = [];
    for await (const arrival of tail) {
      if (batch.push(arrival) < BATCH && arrival.sequence < last) continue;
      yield batch;
      if (arrival.sequence >= last) return;
      batch = [];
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
