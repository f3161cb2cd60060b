import { setTimeout } from 'node:timers/promises';
import {
  DeliverPolicy,
  type ConsumerMessages,
  type JetStreamClient,
  type JetStreamManager,
  type JsMsg,
} from '@nats-io/jetstream';
import { ClosedConnectionError, nanos } from '@nats-io/transport-node';
import { addPassingConsumer } from './consumers.ts';

export interface Selection {
  readonly stream: string;
  readonly subject: string;
  /** A sequence of the stream's. */
  readonly after: number;
  readonly headersOnly?: boolean;
  /** How many messages may be on their way. */
  readonly batch?: number;
  /** Whether to fail when the servers stay away, rather than wait for them. */
  readonly givesUp?: boolean;
}

const BATCH = 2000;
/** Two that are missed are how one finds out that a consumer has gone. */
const HEARTBEAT_MS = 2_000;
const IDLE_CONSUMER_MS = 60_000;
const RETRY_MS = 500;
const DELETE_MS = 2_000;
const SIGNS_OF_LOSS = ['heartbeats_missed', 'no_responders', 'consumer_deleted'];

/**
 * A stream's messages in order, each once, until it is stopped or the connection ends for good. A
 * consumer lives on one server. The client's own ordered consumer waits for that server to come
 * back, and overlooks a lost message until another follows, so this makes a new one at any doubt.
 */
export class Feed implements AsyncIterable<JsMsg> {
  private current: { readonly name: string; readonly messages: ConsumerMessages } | undefined;
  private sequence: number;
  private isStopped = false;

  private constructor(
    private readonly client: JetStreamClient,
    private readonly manager: JetStreamManager,
    private readonly selection: Selection,
  ) {
    this.sequence = selection.after;
  }

  static async open(client: JetStreamClient, manager: JetStreamManager, selection: Selection) {
    const feed = new Feed(client, manager, selection);
    await feed.attach();
    return feed;
  }

  async *[Symbol.asyncIterator](): AsyncIterator<JsMsg> {
    while (this.current) {
      let delivered = 0;
      for await (const message of this.current.messages) {
        if (this.isStopped || message.info.deliverySequence !== ++delivered) break;
        // A replica that is behind starts at its own end.
        if (message.seq <= this.sequence) continue;
        this.sequence = message.seq;
        yield message;
      }
      void this.detach();
      await this.reattach();
    }
  }

  /** Hands over each message in the background. */
  forEach(onMessage: (message: JsMsg) => void): { stop(): Promise<void> } {
    const following = async () => {
      for await (const message of this) onMessage(message);
    };
    // It fails only with the connection, whose owner hears of that from `Bus.closed`.
    following().catch(() => undefined);
    return { stop: this.stop };
  }

  readonly stop = async (): Promise<void> => {
    this.isStopped = true;
    await Promise.race([this.detach(), setTimeout(DELETE_MS, undefined, { ref: false })]);
  };

  private async attach(): Promise<void> {
    const { stream, subject, headersOnly = false, batch = BATCH } = this.selection;
    const config = {
      ...{ filter_subject: subject, headers_only: headersOnly },
      ...{ deliver_policy: DeliverPolicy.StartSequence, opt_start_seq: this.sequence + 1 },
      inactive_threshold: nanos(IDLE_CONSUMER_MS),
    };
    const info = await addPassingConsumer(this.manager, config, stream);
    const messages = await this.client.consumers
      .getConsumerFromInfo(info)
      .consume({ max_messages: batch, idle_heartbeat: HEARTBEAT_MS, bind: true });
    this.current = { name: info.name, messages };
    void endAtLoss(messages);
    if (this.isStopped) await this.detach();
  }

  private async reattach(): Promise<void> {
    while (!this.isStopped) {
      try {
        await this.attach();
        return;
      } catch (error) {
        if (error instanceof ClosedConnectionError) return;
        if (this.selection.givesUp) throw error;
        await setTimeout(RETRY_MS);
      }
    }
  }

  private async detach(): Promise<void> {
    if (!this.current) return;
    const { name, messages } = this.current;
    this.current = undefined;
    messages.stop();
    // The server drops an idle consumer by itself, should this fail.
    await this.manager.consumers.delete(this.selection.stream, name).catch(() => undefined);
  }
}

async function endAtLoss(messages: ConsumerMessages): Promise<void> {
  for await (const status of messages.status()) {
    const isShort =
      status.type === 'heartbeat' && status.lastConsumerSequence > messages.getReceived();
    if (isShort || SIGNS_OF_LOSS.includes(status.type)) messages.stop();
  }
}
