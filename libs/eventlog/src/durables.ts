import { setTimeout } from 'node:timers/promises';
import {
  AckPolicy,
  DeliverPolicy,
  JetStreamApiCodes,
  type ConsumerInfo,
  type JetStreamClient,
  type JetStreamManager,
  type JsMsg,
} from '@nats-io/jetstream';
import { nanos, type NatsConnection } from '@nats-io/transport-node';
import { NAME_PATTERN, oneLine, Refusal } from '@replab/contracts';
import {
  addPassingConsumer,
  asRefusal,
  dropPassingConsumer,
  durablesOf,
  hasCode,
} from './consumers.ts';
import type { Arrival } from './event-log.ts';
import { LOG_PREFIX, LOG_STREAM } from './streams.ts';

/** A place in the log that the server keeps under a name. */
export interface Durable {
  readonly role: 'subscriber' | 'webhook';
  readonly name: string;
}

/** It is done with every event up to the sequence `after`. */
export interface Place extends Durable {
  readonly after: number;
}

export interface DurableStanding {
  readonly name: string;
  readonly created: string;
  /** How many events, of any type, it has yet to get past. */
  readonly behind: number;
}

export interface Taking {
  /** It ends once the event in hand has been dealt with. */
  readonly signal?: AbortSignal | undefined;
  /** Whether to end at the end of the log, rather than wait for more. */
  readonly catchUp?: boolean | undefined;
}

/** After this long, what a dead process held goes to another. */
const ACK_WAIT_MS = 6_000;
const PULL_MS = { waiting: 3_000, catchingUp: 1_000 };
const RETRY_MS = 250;

/** Durable pull consumers of the log. It makes no request but those about consumers. */
export class Durables {
  constructor(
    private readonly connection: NatsConnection,
    private readonly client: JetStreamClient,
    private readonly manager: JetStreamManager,
  ) {}

  /** Makes it, unless it is there. One that is there keeps its place, whatever `from` says. */
  async ensure(durable: Durable, from: 'start' | 'now' | { after: number }): Promise<void> {
    if (await this.find(durable)) return;
    try {
      const after = from === 'now' ? await this.lastSequence() : from === 'start' ? 0 : from.after;
      await this.manager.consumers.add(LOG_STREAM, {
        durable_name: consumerName(durable),
        deliver_policy: DeliverPolicy.StartSequence,
        opt_start_seq: after + 1,
        ack_policy: AckPolicy.Explicit,
        ack_wait: nanos(ACK_WAIT_MS),
        // One at a time keeps the order, through a crash and between processes that share the name.
        max_ack_pending: 1,
      });
    } catch (error) {
      if (!(await this.find(durable))) throw asRefusal(error) ?? error;
    }
  }

  async standing(durable: Durable): Promise<DurableStanding | undefined> {
    const info = await this.find(durable);
    return info && standingOf(durable.name, info);
  }

  async list(role: Durable['role']): Promise<DurableStanding[]> {
    return (await durablesOf(this.manager, role)).map(([name, info]) => standingOf(name, info));
  }

  /** Of those that `ensure` could make again. A plain NATS client would refuse one with other settings than its own. */
  async places(role: Durable['role']): Promise<Place[]> {
    return (await durablesOf(this.manager, role)).flatMap(([name, { config, ack_floor }]) => {
      const start = config.opt_start_seq;
      const isOwn = start && config.ack_wait === nanos(ACK_WAIT_MS) && NAME_PATTERN.test(name);
      return isOwn ? { role, name, after: Math.max(start - 1, ack_floor.stream_seq) } : [];
    });
  }

  /** False if there was none. */
  async remove(durable: Durable): Promise<boolean> {
    if (!(await this.find(durable))) return false;
    return this.manager.consumers
      .delete(LOG_STREAM, consumerName(durable))
      .catch((error: unknown) => {
        throw asRefusal(error) ?? error;
      });
  }

  /**
   * Hands over each event in order, and outlasts an outage of the server. Where `handle` gives false
   * or throws, the taking ends, and that event is the first of the next.
   */
  async take(
    durable: Durable,
    { signal, catchUp }: Taking,
    handle: (arrival: Arrival) => Promise<boolean>,
  ): Promise<void> {
    const expires = catchUp ? PULL_MS.catchingUp : PULL_MS.waiting;
    let info: ConsumerInfo | undefined;
    while (!signal?.aborted) {
      let message: JsMsg | undefined;
      try {
        if (!info || catchUp) info = await this.find(durable);
        if (!info) throw removed(durable);
        if (catchUp && standingOf(durable.name, info).behind === 0) return;
        message = await this.pull(info, expires, signal);
      } catch (error) {
        await this.outlast(error);
      }
      if (!message) info = undefined;
      else if (!(await this.settle(message, handle))) return;
    }
  }

  /** Waits a moment after a failure that time may mend, and throws any other. */
  async outlast(error: unknown): Promise<void> {
    if (this.connection.isClosed()) {
      const remedy = 'Connect again: it goes on from where it was.';
      throw new Refusal('lab-unreachable', "The connection to the lab's server ended.", remedy);
    }
    if (error instanceof TypeError || error instanceof RangeError) throw error;
    const refusal = error instanceof Refusal ? error : asRefusal(error);
    if (refusal && refusal.code !== 'lab-unreachable') throw refusal;
    await setTimeout(RETRY_MS);
  }

  private async pull(info: ConsumerInfo, expires: number, signal: AbortSignal | undefined) {
    const consumer = this.client.consumers.getConsumerFromInfo(info);
    const messages = await consumer.fetch({ max_messages: 1, expires });
    const stop = () => messages.stop();
    signal?.addEventListener('abort', stop);
    if (signal?.aborted) stop();
    try {
      for await (const message of messages) return message;
      return undefined;
    } finally {
      signal?.removeEventListener('abort', stop);
    }
  }

  private async settle(message: JsMsg, handle: (arrival: Arrival) => Promise<boolean>) {
    const holding = setInterval(() => {
      if (!this.connection.isClosed()) message.working();
    }, ACK_WAIT_MS / 4);
    let isDone = false;
    try {
      const [kind = '', name = ''] = message.subject.slice(LOG_PREFIX.length + 1).split('.');
      isDone = await handle({
        history: { kind, name },
        sequence: message.seq,
        bytes: message.data,
      });
      return isDone;
    } finally {
      clearInterval(holding);
      // If this is lost, the event comes again.
      if (!this.connection.isClosed()) {
        if (!isDone) message.nak();
        const sent = isDone ? message.ackAck({ timeout: ACK_WAIT_MS }) : this.connection.flush();
        await sent.catch((error: unknown) => this.outlast(error));
      }
    }
  }

  private async find(durable: Durable): Promise<ConsumerInfo | undefined> {
    try {
      return await this.manager.consumers.info(LOG_STREAM, consumerName(durable));
    } catch (error) {
      if (hasCode(error, JetStreamApiCodes.ConsumerNotFound)) return undefined;
      throw asRefusal(error) ?? error;
    }
  }

  private async lastSequence(): Promise<number> {
    const { name, delivered } = await addPassingConsumer(this.manager, {
      deliver_policy: DeliverPolicy.New,
    });
    dropPassingConsumer(this.manager, name);
    return delivered.stream_seq;
  }
}

function standingOf(name: string, info: ConsumerInfo): DurableStanding {
  return { name, created: info.created, behind: info.num_pending + info.num_ack_pending };
}

function consumerName({ role, name }: Durable): string {
  if (NAME_PATTERN.test(name)) return `${role}-${name}`;
  throw new Refusal(
    'bad-input',
    `"${oneLine(name, 80)}" cannot be a ${role}'s name.`,
    'Use up to 64 ASCII letters, digits, "-" and "_", starting with a letter or digit.',
  );
}

function removed({ role, name }: Durable): Refusal {
  const remedy = 'Start it again, and it begins anew.';
  return new Refusal('not-found', `The ${role} ${name} has been removed.`, remedy);
}
