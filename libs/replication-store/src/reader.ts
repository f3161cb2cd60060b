import {
  EVENT_DATA,
  SIGNED_BY,
  type CopyBegun,
  type ForeignKey,
  type ReplicationEvent,
} from '@replab/contracts';
import type { Head, StoredEvent } from '@replab/eventlog';
import { asDormant, evolve, type Replication } from '@replab/replication';
import { copyRecords, type Source } from './copy-records.ts';
import { interpret } from './interpret.ts';

/** One event, with the state on either side of it. */
export interface Entry {
  readonly stored: StoredEvent;
  readonly event: ReplicationEvent;
  /** The enrolled name of the key that signed it, if that signature counts. */
  readonly signerName?: string | undefined;
  readonly before: Replication | undefined;
  readonly after: Replication;
}

type Visit = (entry: Entry) => void;

export interface Position {
  readonly head: Head;
  readonly state: Replication;
}

/** Folds one replication's history, and remembers how far it got. It shows nothing of a copy that is not whole. */
export class Reader {
  private last: Position | undefined;
  private copies: readonly CopyBegun[] = [];
  private withheld: Entry[] = [];
  private turn: Promise<unknown> = Promise.resolve();
  private nextLook: Promise<void> | undefined;

  constructor(
    private readonly bus: Source,
    private readonly name: string,
  ) {}

  /** Undefined while the history is empty, or half copied. */
  get position(): Position | undefined {
    const { last, unclaimed } = this;
    if (!last || !unclaimed) return last;
    return this.halfCopy ? undefined : { ...last, state: asDormant(last.state, unclaimed.from) };
  }

  /** While a copy is not whole, its record and as much as there is of it. A fork needs its own event too. */
  get halfCopy(): (Position & { readonly record: CopyBegun }) | undefined {
    const { last, unclaimed: record } = this;
    if (!last || !record) return undefined;
    const isWhole = record.kind === 'import' && last.head.number >= record.from.event;
    return isWhole ? undefined : { ...last, record };
  }

  /** The keys of other labs that vouch for copied events. */
  get foreignKeys(): ForeignKey[] {
    return this.copies.flatMap(({ keys }) => keys);
  }

  /** How many events, from the first, were copied from another history. */
  get copied(): number {
    return this.copies.at(-1)?.from.event ?? 0;
  }

  /** The entries that have been added since the last call. */
  advance(): Promise<Entry[]> {
    return this.inTurn(async () => {
      const entries = [...this.withheld];
      await this.fold(await this.unread(), (entry) => entries.push(entry));
      this.withheld = this.halfCopy ? entries : [];
      return this.halfCopy ? [] : entries;
    });
  }

  /** For those who want only the state. All who ask while a read is under way share the next. */
  catchUp(): Promise<void> {
    return (this.nextLook ??= this.inTurn(async () => {
      this.nextLook = undefined;
      await this.fold(await this.unread());
    }));
  }

  /** Folds events that the caller has at hand, if they are the next. That saves reading them. */
  take(events: readonly StoredEvent[], visit?: Visit): Promise<void> {
    const areNext = () => events[0]?.envelope.previous === this.last?.head.digest;
    return this.inTurn(() => this.fold(areNext() ? events : [], visit));
  }

  private inTurn<Value>(work: () => Promise<Value>): Promise<Value> {
    const done = this.turn.then(work);
    this.turn = done.catch(() => undefined);
    return done;
  }

  /** The record of a copy that no human has yet made this lab's own, by the fork's event or by resuming. */
  private get unclaimed(): CopyBegun | undefined {
    const record = this.copies.at(-1);
    return record && (this.last?.state.origin?.number ?? 0) <= record.from.event
      ? record
      : undefined;
  }

  private unread(): Promise<StoredEvent[]> {
    return this.bus.log.read({ kind: 'replication', name: this.name }, this.last?.head);
  }

  /** It keeps no state on the way: each has its own lists, which together grow as the square. */
  private async fold(events: readonly StoredEvent[], visit?: Visit): Promise<void> {
    const { name } = this;
    if (events.length === 0) return;
    const copies = [...this.copies, ...(await this.copiesAmong(events))];
    const keys = copies.flatMap((copy) => copy.keys);
    let { last } = this;
    for (const stored of events) {
      const { type, data } = interpret(stored, name, EVENT_DATA);
      const { time, actor } = stored.envelope;
      const signedBy = SIGNED_BY[type] && (await this.bus.keyring.signerRole(stored, keys));
      // The schema of `type` has just parsed `data`, which the compiler cannot follow.
      const event = {
        type,
        data,
        number: stored.number,
        time,
        actor,
        signedBy,
      } as ReplicationEvent;
      const before = last?.state;
      const evolved = evolve(before, event);
      // Copied events give the original's name, and whoever has a state finds its history by that.
      const after = copies.length > 0 && evolved.name !== name ? { ...evolved, name } : evolved;
      last = { head: stored, state: after };
      if (!visit) continue;
      const signer = signedBy && stored.envelope.signer;
      const signerName = signer && (await this.bus.keyring.nameOf?.(signer, keys));
      visit({ stored, event, signerName, before, after });
    }
    this.last = last;
    this.copies = copies;
  }

  /** A record is written before its events, so it is looked for after them. An ordinary history costs one look. */
  private async copiesAmong(events: readonly StoredEvent[]): Promise<CopyBegun[]> {
    if (this.last && !this.unclaimed) return [];
    const known = this.last?.head.number ?? 0;
    const { records } = await copyRecords(this.bus, this.name);
    return records.filter(({ after, first }) => events[after - known]?.digest === first);
  }
}
