import { JetStreamApiError, type JetStreamClient, type JetStreamManager } from '@nats-io/jetstream';
import {
  formatBytes,
  NAME_PATTERN,
  oneLine,
  Refusal,
  type Digest,
  type HistoryKind,
} from '@replab/contracts';
import { NoAnswer } from './failover.ts';
import { Feed, type Selection } from './feed.ts';
import {
  parseEnvelope,
  seal,
  sha256,
  unseal,
  type Draft,
  type Link,
  type SealedEvent,
  type Signer,
} from './sealing.ts';
import { storedMessage } from './stored-message.ts';
import { isConflict, LOG_PREFIX, LOG_STREAM } from './streams.ts';

/** One history in the log. Each has a NATS subject of its own. */
export interface History {
  readonly kind: HistoryKind;
  readonly name: string;
}

/** The end of a history as one reader knows it. `sequence` is the stream's, and guards an append. */
export interface Head extends Link {
  readonly sequence: number;
}

export interface StoredEvent extends SealedEvent, Head {}

/** An event as it arrives, unchecked. */
export interface Arrival {
  /** Its kind may be one that only a later release knows. */
  readonly history: { readonly kind: string; readonly name: string };
  readonly sequence: number;
  readonly bytes: Uint8Array;
}

export interface Subscription {
  stop(): Promise<void>;
}

/** A server's default limit is 1 MiB, headers included. */
const MAX_EVENT_BYTES = 1000 * 1000;
const PUBLISH_ATTEMPTS = 3;
/** A reader is mostly a few events behind, and then it is quicker with no consumer. */
const FEW_EVENTS = 8;

/** Hash-chained histories on one JetStream stream. */
export class EventLog {
  constructor(
    private readonly client: JetStreamClient,
    private readonly manager: JetStreamManager,
    private readonly beforeAppend?: () => Promise<void>,
  ) {}

  /** Appends if the history still ends at `head`. Otherwise it gives undefined: read, and decide again. */
  async append(
    history: History,
    head: Head | undefined,
    draft: Draft,
    signer?: Signer,
  ): Promise<StoredEvent | undefined> {
    // A name that is none must be refused as such, before it is sealed into an event.
    subjectOf(history);
    return this.appendSealed(history, head, seal(draft, history.name, head, signer));
  }

  /** The same for an event that has its bytes already, as one has that is copied from another history. */
  async appendSealed(
    history: History,
    head: Head | undefined,
    event: SealedEvent,
  ): Promise<StoredEvent | undefined> {
    const subject = subjectOf(history);
    if (event.envelope.previous !== head?.digest) throw new Error('It would break the chain.');
    if (event.bytes.length > MAX_EVENT_BYTES) {
      throw new Refusal(
        'too-large',
        `A ${event.envelope.type} event of ${formatBytes(event.bytes.length)} is past the limit of ${formatBytes(MAX_EVENT_BYTES)}.`,
        'Shorten its text.',
      );
    }
    await this.beforeAppend?.();
    const expect = { lastSubjectSequence: head?.sequence ?? 0 };
    for (let attempt = 1; ; attempt++) {
      try {
        const { seq } = await this.client.publish(subject, event.bytes, { expect });
        return { ...event, sequence: seq };
      } catch (error) {
        if (isConflict(error)) {
          // Only an acknowledgement may have been lost, and then the winner is this very event.
          const winner = await this.messageAfter(subject, head);
          const isOwn = winner && sha256(winner.data) === event.digest;
          return isOwn ? { ...event, sequence: winner.seq } : undefined;
        }
        const isFinal = error instanceof JetStreamApiError || error instanceof NoAnswer;
        if (isFinal || attempt === PUBLISH_ATTEMPTS) throw error;
      }
    }
  }

  /** The events after `head`, each checked against the one before. */
  async read(history: History, head?: Head): Promise<StoredEvent[]> {
    const subject = subjectOf(history);
    const last = await storedMessage(this.manager, LOG_STREAM, { last_by_subj: subject });
    if (!last || last.seq <= (head?.sequence ?? 0)) return [];

    const events: StoredEvent[] = [];
    const end = () => events.at(-1) ?? head;
    const isLastOf = ({ data, seq }: { data: Uint8Array; seq: number }) => {
      events.push({ ...unseal(data, history.name, end()), sequence: seq });
      return seq >= last.seq;
    };
    const behind = (parseEnvelope(last.data)?.number ?? 0) - (head?.number ?? 0);
    while (behind <= FEW_EVENTS && events.length < FEW_EVENTS) {
      const next = await this.messageAfter(subject, end());
      if (!next) break;
      if (isLastOf(next)) return events;
    }
    const feed = await this.feed({ subject, after: end()?.sequence ?? 0, givesUp: true });
    try {
      for await (const message of feed) if (isLastOf(message)) return events;
    } finally {
      await feed.stop();
    }
    throw new Refusal(
      'lab-unreachable',
      `The connection ended while the history of ${history.name} was being read.`,
      'Try again.',
    );
  }

  /** The names of all histories of a kind, sorted. */
  async names(kind: History['kind']): Promise<string[]> {
    const prefix = `${LOG_PREFIX}.${kind}.`;
    const { state } = await this.manager.streams.info(LOG_STREAM, {
      subjects_filter: `${prefix}*`,
    });
    return Object.keys(state.subjects ?? {})
      .map((subject) => subject.slice(prefix.length))
      .sort();
  }

  /** The number that a history's last event gives itself, unchecked, or 0. */
  async lastNumber(history: History): Promise<number> {
    const last_by_subj = subjectOf(history);
    const last = await storedMessage(this.manager, LOG_STREAM, { last_by_subj });
    return (last && parseEnvelope(last.data)?.number) ?? 0;
  }

  async lastSequence(): Promise<number> {
    return (await this.manager.streams.info(LOG_STREAM)).state.last_seq;
  }

  /** The digest of the event at a place in the stream, if there is one. No other log has the same. */
  async digestAt(sequence: number): Promise<Digest | undefined> {
    const message = await storedMessage(this.manager, LOG_STREAM, { seq: sequence });
    return message ? sha256(message.data) : undefined;
  }

  /** Tells which history each event after a sequence went to. With no name it follows all of a kind. */
  async follow(
    { kind, name }: { readonly kind: History['kind']; readonly name?: string | undefined },
    afterSequence: number,
    onEvent: (name: string, sequence: number, toCome: number) => void,
  ): Promise<Subscription> {
    const prefix = `${LOG_PREFIX}.${kind}.`;
    const subject = name === undefined ? `${prefix}*` : subjectOf({ kind, name });
    const feed = await this.feed({ subject, after: afterSequence, headersOnly: true });
    return feed.forEach((message) =>
      onEvent(message.subject.slice(prefix.length), message.seq, message.info.pending),
    );
  }

  /** Every event after a sequence, of one history or of all, at the reader's pace and until it stops. */
  async tail(
    afterSequence: number,
    { only, withBytes = true }: { only?: History | undefined; withBytes?: boolean } = {},
  ): Promise<AsyncIterable<Arrival> & Subscription> {
    const subjects = only ? subjectOf(only) : `${LOG_PREFIX}.>`;
    const feed = await this.feed({
      subject: subjects,
      after: afterSequence,
      headersOnly: !withBytes,
    });
    return {
      stop: feed.stop,
      async *[Symbol.asyncIterator]() {
        for await (const { subject, seq, data } of feed) {
          const [kind = '', name = ''] = subject.slice(LOG_PREFIX.length + 1).split('.');
          yield { history: { kind, name }, sequence: seq, bytes: data };
        }
      },
    };
  }

  private messageAfter(subject: string, head?: Head) {
    const next = { seq: (head?.sequence ?? 0) + 1, next_by_subj: subject };
    return storedMessage(this.manager, LOG_STREAM, next);
  }

  private feed(selection: Omit<Selection, 'stream'>): Promise<Feed> {
    return Feed.open(this.client, this.manager, { stream: LOG_STREAM, ...selection });
  }
}

export function subjectOf({ kind, name }: History): string {
  if (!NAME_PATTERN.test(name)) {
    throw new Refusal(
      'bad-input',
      `"${oneLine(name, 80)}" cannot be a ${kind}'s name.`,
      'Use up to 64 ASCII letters, digits, "-" and "_", starting with a letter or digit.',
    );
  }
  return `${LOG_PREFIX}.${kind}.${name}`;
}
