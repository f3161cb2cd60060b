import type { JetStreamClient, JetStreamManager } from '@nats-io/jetstream';
import { headers } from '@nats-io/transport-node';
import { Refusal, type Digest } from '@replab/contracts';
import { pMapIterable } from 'p-map';
import { CHUNKED_HEADER, writeOnce } from './blob-store.ts';
import { storedMessage } from './stored-message.ts';
import { BLOB_PREFIX, BLOB_STREAM, isConflict, LOG_PREFIX, LOG_STREAM } from './streams.ts';

/** One stored message, unread. An event's name is `KIND.NAME`, and that of the others their digest. */
export interface Item {
  readonly kind: 'event' | 'blob' | 'chunk-list';
  readonly name: string;
  readonly bytes: Uint8Array;
}

/** How far a stream reaches at one moment. */
export interface Extent {
  readonly first: number;
  readonly last: number;
  readonly count: number;
}

/** A message is at most 1 MiB, so this bounds what a reader holds. */
const READ_AHEAD = { concurrency: 16 };
const WRITE_TIMEOUT_MS = 60_000;

/** The log and the blobs as bare messages, for copying or clearing a whole lab. */
export class Vault {
  constructor(
    private readonly client: JetStreamClient,
    private readonly manager: JetStreamManager,
  ) {}

  /** The log's end is taken first. A blob is stored before the event that cites it, so none is missed. */
  async extents(): Promise<{ events: Extent; blobs: Extent }> {
    const events = await this.extentOf(LOG_STREAM);
    return { events, blobs: await this.extentOf(BLOB_STREAM) };
  }

  /** Of every history, in the log's order. */
  async *events(extent: Extent): AsyncGenerator<Item> {
    for await (const { subject, data } of this.messages(LOG_STREAM, extent)) {
      yield { kind: 'event', name: subject.slice(LOG_PREFIX.length + 1), bytes: data };
    }
  }

  /** In the order of storing, which puts chunks before their list. */
  async *blobs(extent: Extent): AsyncGenerator<Item> {
    for await (const message of this.messages(BLOB_STREAM, extent)) yield blobItem(message);
  }

  async blob(digest: Digest): Promise<Item | undefined> {
    const last_by_subj = `${BLOB_PREFIX}.${digest}`;
    const message = await storedMessage(this.manager, BLOB_STREAM, { last_by_subj });
    return message ? blobItem(message) : undefined;
  }

  async digests(): Promise<Set<Digest>> {
    const subjects_filter = `${BLOB_PREFIX}.*`;
    const { state } = await this.manager.streams.info(BLOB_STREAM, { subjects_filter });
    const subjects = Object.keys(state.subjects ?? {});
    return new Set(subjects.map((subject) => subject.slice(BLOB_PREFIX.length + 1)));
  }

  /** Stores an event at exactly this place in the log. Calls may overlap, if they are made in order. */
  async placeEvent({ name, bytes }: Item, sequence: number): Promise<void> {
    const guard = headers();
    guard.set('Nats-Expected-Last-Sequence', String(sequence - 1));
    const options = { headers: guard, timeout: WRITE_TIMEOUT_MS };
    try {
      await this.client.publish(`${LOG_PREFIX}.${name}`, bytes, options);
    } catch (cause) {
      if (!isConflict(cause)) throw cause;
      const message = `The log did not end where event ${sequence} of the backup belongs.`;
      const remedy = 'Stop whatever else uses this server, and restore again.';
      throw new Refusal('work-failed', message, remedy, { cause });
    }
  }

  /** One that is there already is left as it is. */
  placeBlob({ kind, name, bytes }: Item): Promise<void> {
    return writeOnce(this.client, this.manager, name, bytes, kind === 'chunk-list');
  }

  async removeBlob(digest: Digest): Promise<void> {
    await this.manager.streams.purge(BLOB_STREAM, { filter: `${BLOB_PREFIX}.${digest}` });
  }

  private async extentOf(stream: string): Promise<Extent> {
    const { state } = await this.manager.streams.info(stream);
    return { first: Math.max(state.first_seq, 1), last: state.last_seq, count: state.messages };
  }

  /** A consumer would be faster, but it waits for ever for a message that the server has lost. */
  private async *messages(stream: string, { first, last, count }: Extent) {
    function* sequences() {
      for (let seq = first; seq <= last; seq++) yield seq;
    }
    const get = (seq: number) => storedMessage(this.manager, stream, { seq });
    let found = 0;
    for await (const message of pMapIterable(sequences(), get, READ_AHEAD)) {
      if (!message) continue;
      found++;
      yield message;
    }
    if (found >= count) return;
    throw new Refusal(
      'damaged-log',
      `The server gave only ${found} of the ${count} messages in ${stream}.`,
      "Try again. If it stays so, the server's store is damaged: see its log.",
    );
  }
}

function blobItem(message: {
  subject: string;
  data: Uint8Array;
  header: { has(name: string): boolean };
}): Item {
  const kind = message.header.has(CHUNKED_HEADER) ? 'chunk-list' : 'blob';
  return { kind, name: message.subject.slice(BLOB_PREFIX.length + 1), bytes: message.data };
}
