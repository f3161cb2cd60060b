import { EventEmitter, on } from 'node:events';
import type { Lab } from '@replab/host';
import type { Replication } from '@replab/replication';
import type { Entry } from '@replab/replication-store';

export interface News {
  readonly entries: readonly Entry[];
  readonly state: Replication;
}

/**
 * A replication's whole history, and then what is added to it, until the signal is aborted. With
 * `everyMs` it also reports that often when there is nothing new.
 */
export async function* follow(
  lab: Lab,
  name: string,
  signal: AbortSignal,
  everyMs?: number,
): AsyncGenerator<News> {
  const { log } = lab.bus;
  const reader = lab.store.reader(name);
  const bell = new EventEmitter();
  const ring = () => bell.emit('ring');
  const rings = on(bell, 'ring')[Symbol.asyncIterator]();
  const history = { kind: 'replication', name } as const;
  const subscription = await log.follow(history, await log.lastSequence(), ring);
  signal.addEventListener('abort', ring);
  const timer = everyMs === undefined ? undefined : setInterval(ring, everyMs);
  try {
    while (!signal.aborted) {
      const entries = await reader.advance();
      if (reader.position) yield { entries, state: reader.position.state };
      await rings.next();
    }
  } finally {
    clearInterval(timer);
    signal.removeEventListener('abort', ring);
    await subscription.stop();
  }
}
