import { EventEmitter, on } from 'node:events';
import type { Lab } from '@replab/host';
import type { Replication } from '@replab/replication';
import type { Entry } from '@replab/replication-store';

export interface News {
  readonly entries: readonly Entry[];
  /** As of the last of them. */
  readonly state: Replication;
}

/** A replication's whole history, and then what is added to it, until the signal is aborted. */
export async function* follow(lab: Lab, name: string, signal: AbortSignal): AsyncGenerator<News> {
  const { log } = lab.bus;
  const reader = lab.store.reader(name);
  const bell = new EventEmitter();
  const ring = () => bell.emit('ring');
  const rings = on(bell, 'ring')[Symbol.asyncIterator]();
  const history = { kind: 'replication', name } as const;
  const subscription = await log.follow(history, await log.lastSequence(), ring);
  signal.addEventListener('abort', ring);
  try {
    while (!signal.aborted) {
      const entries = await reader.advance();
      const last = entries.at(-1);
      if (last) yield { entries, state: last.after };
      await rings.next();
    }
  } finally {
    signal.removeEventListener('abort', ring);
    await subscription.stop();
  }
}
