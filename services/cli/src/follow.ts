import { EventEmitter, on } from 'node:events';
import type { History } from '@replab/eventlog';
import type { Lab } from '@replab/host';
import type { Replication } from '@replab/replication';
import type { Entry } from '@replab/replication-store';

export interface News {
  readonly entries: readonly Entry[];
  readonly state: Replication;
}

/** A replication's whole history, and then what is added to it, at each of its `wakings`. */
export async function* follow(
  lab: Lab,
  name: string,
  signal: AbortSignal,
  everyMs?: number,
): AsyncGenerator<News> {
  const reader = lab.store.reader(name);
  for await (const _ of wakings(lab, { kind: 'replication', name }, signal, everyMs)) {
    const entries = await reader.advance();
    if (reader.position) yield { entries, state: reader.position.state };
  }
}

/**
 * Yields at once, and then after each event of a history, until the signal is aborted. With
 * `everyMs` it also yields that often when there is nothing new.
 */
export async function* wakings(
  { bus: { log } }: Lab,
  history: History,
  signal: AbortSignal,
  everyMs?: number,
): AsyncGenerator<void> {
  const bell = new EventEmitter();
  const ring = () => bell.emit('ring');
  const rings = on(bell, 'ring');
  const subscription = await log.follow(history, await log.lastSequence(), ring);
  signal.addEventListener('abort', ring);
  const timer = everyMs === undefined ? undefined : setInterval(ring, everyMs);
  try {
    while (!signal.aborted) {
      yield;
      await rings.next();
    }
  } finally {
    clearInterval(timer);
    signal.removeEventListener('abort', ring);
    await subscription.stop();
  }
}
