import {
  describeIssues,
  EVENT_DATA,
  EVENT_TYPE_PREFIX,
  Refusal,
  SCHEMA_VERSION,
  SIGNED_BY,
  type EventType,
  type ReplicationEvent,
} from '@replab/contracts';
import type { Bus, Head, StoredEvent } from '@replab/eventlog';
import { evolve, type Replication } from '@replab/replication';

/** One event, with the state on either side of it. */
export interface Entry {
  readonly stored: StoredEvent;
  readonly event: ReplicationEvent;
  readonly before: Replication | undefined;
  readonly after: Replication;
}

/** Folds one replication's history, and remembers how far it got. */
export class Reader {
  private last: { readonly head: Head; readonly state: Replication } | undefined;
  private turn: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly bus: Pick<Bus, 'log' | 'keyring'>,
    private readonly name: string,
  ) {}

  /** Undefined while the history is empty. */
  get position(): { readonly head: Head; readonly state: Replication } | undefined {
    return this.last;
  }

  /** The entries that have been added since the last call. */
  advance(): Promise<Entry[]> {
    const entries = this.turn.then(() => this.readOn());
    this.turn = entries.catch(() => undefined);
    return entries;
  }

  private async readOn(): Promise<Entry[]> {
    const history = { kind: 'replication', name: this.name } as const;
    const entries: Entry[] = [];
    for (const stored of await this.bus.log.read(history, this.last?.head)) {
      const event = await this.interpret(stored);
      const before = entries.at(-1)?.after ?? this.last?.state;
      entries.push({ stored, event, before, after: evolve(before, event) });
    }
    const newest = entries.at(-1);
    if (newest) this.last = { head: newest.stored, state: newest.after };
    return entries;
  }

  private async interpret(stored: StoredEvent): Promise<ReplicationEvent> {
    const { envelope, number } = stored;
    const type = envelope.type.slice(EVENT_TYPE_PREFIX.length);
    if (!isKnown(envelope.type, type) || envelope.schemaversion > SCHEMA_VERSION) {
      throw new Refusal(
        'newer-format',
        `Event ${number} of ${this.name} was written by a newer replab.`,
        'Upgrade replab to go on with this replication.',
      );
    }
    const { data, error } = EVENT_DATA[type].safeParse(envelope.data);
    if (error) {
      throw new Refusal(
        'damaged-log',
        `Event ${number} of ${this.name} is not a valid ${type}. ${describeIssues(error)}`,
        "It was not written by replab. Restore the lab's data from a backup.",
      );
    }
    const signedBy = SIGNED_BY[type] && (await this.bus.keyring.signerRole(stored));
    const { time, actor } = envelope;
    // The schema of `type` has just parsed `data`, which the compiler cannot follow.
    return { type, data, number, time, actor, signedBy } as ReplicationEvent;
  }
}

function isKnown(fullType: string, type: string): type is EventType {
  return fullType.startsWith(EVENT_TYPE_PREFIX) && Object.hasOwn(EVENT_DATA, type);
}
