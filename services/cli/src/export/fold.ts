import { isRefusal, oneLine, type Claim, type ReplicationEvent } from '@replab/contracts';
import type { Head, History, SealedEvent } from '@replab/eventlog';
import type { Replication } from '@replab/replication';
import { counts, Reader } from '@replab/replication-store';
import { Difference } from './difference.ts';
import type { Signatures } from './signatures.ts';

/** A verification, with the claims of its moment. */
export interface Judgement {
  readonly event: ReplicationEvent<'verification.finished'>;
  readonly claims: readonly Claim[];
  readonly areFrozen: boolean;
  /** The replication that it found. */
  readonly before: Replication;
}

export interface Folded {
  readonly state: Replication;
  /** The events that count: all but those which the state lists as ignored. */
  readonly counted: readonly ReplicationEvent[];
  readonly judgements: readonly Judgement[];
}

/** Folds a history with the reader that a lab uses, one event at a time so that a failure has a number. */
export async function fold(events: readonly SealedEvent[], { roles }: Signatures): Promise<Folded> {
  const read = ({ kind }: History, head?: Head) => {
    const next = kind === 'replication' && events[head?.number ?? 0];
    return Promise.resolve(next ? [{ ...next, sequence: next.number }] : []);
  };
  const signerRole = ({ number }: SealedEvent) => Promise.resolve(roles.get(number));
  const reader = new Reader({ log: { read }, keyring: { signerRole } }, 'the export');

  const counted: ReplicationEvent[] = [];
  const judgements: Judgement[] = [];
  for (const { number } of events) {
    const entries = await reader.advance().catch((error: unknown) => {
      if (!isRefusal(error, 'damaged-log')) throw error;
      throw new Difference({ kind: 'event', event: number }, oneLine(error.message, 400));
    });
    for (const { event, before } of entries.filter(counts)) {
      counted.push(event);
      if (event.type !== 'verification.finished' || !before) continue;
      judgements.push({
        event,
        before,
        claims: before.claims,
        areFrozen: before.frozenIn !== null,
      });
    }
  }
  const state = reader.position?.state;
  if (!state) throw new Difference({ kind: 'event', event: 1 }, 'Event 1 is missing.');
  return { state, counted, judgements };
}
