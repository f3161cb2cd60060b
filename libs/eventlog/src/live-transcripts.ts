import type { JetStreamClient, JetStreamManager } from '@nats-io/jetstream';
import { headers, type NatsConnection } from '@nats-io/transport-node';
import type { Subscription } from './event-log.ts';
import { Feed } from './feed.ts';
import { storedMessage } from './stored-message.ts';
import { LIVE_PREFIX, LIVE_STREAM } from './streams.ts';

const OFFSET_HEADER = 'Replab-Offset';
const PIECE_BYTES = 256 * 1024;
const PIECES_AT_ONCE = 16;

/** A session, by the number of the event that started it. */
export interface SessionId {
  readonly name: string;
  readonly start: number;
}

/** `offset` is where the bytes stand in the whole transcript. */
export type OnPiece = (bytes: Uint8Array, offset: number) => void;

/**
 * The transcripts of running sessions, for whoever watches. They are not history: a piece may go
 * missing, and the whole is a blob once the session has ended.
 */
export class LiveTranscripts {
  constructor(
    private readonly connection: NatsConnection,
    private readonly client: JetStreamClient,
    private readonly manager: JetStreamManager,
  ) {}

  append(session: SessionId, bytes: Uint8Array, offset: number): void {
    for (let at = 0; at < bytes.length && !this.connection.isClosed(); at += PIECE_BYTES) {
      const marks = headers();
      marks.set(OFFSET_HEADER, String(offset + at));
      const piece = bytes.subarray(at, at + PIECE_BYTES);
      this.connection.publish(subjectOf(session), piece, { headers: marks });
    }
  }

  /** Should this fail, the pieces expire by themselves. */
  async discard(session: SessionId): Promise<void> {
    const filter = subjectOf(session);
    await this.manager.streams.purge(LIVE_STREAM, { filter }).catch(() => undefined);
  }

  /** Gives what there is so far. */
  async read(session: SessionId, onPiece: OnPiece): Promise<void> {
    const next_by_subj = subjectOf(session);
    for (let seq = 1; ;) {
      const next = { seq, next_by_subj };
      const piece = await storedMessage(this.manager, LIVE_STREAM, next);
      if (!piece) return;
      onPiece(piece.data, Number(piece.header.get(OFFSET_HEADER)));
      seq = piece.seq + 1;
    }
  }

  /** Gives what there is so far, and then each piece as it comes. */
  async follow(session: SessionId, onPiece: OnPiece): Promise<Subscription> {
    const feed = await Feed.open(this.client, this.manager, {
      ...{ stream: LIVE_STREAM, subject: subjectOf(session) },
      ...{ after: 0, batch: PIECES_AT_ONCE },
    });
    return feed.forEach((piece) => onPiece(piece.data, Number(piece.headers?.get(OFFSET_HEADER))));
  }
}

function subjectOf({ name, start }: SessionId): string {
  return `${LIVE_PREFIX}.${name}.${start}`;
}
