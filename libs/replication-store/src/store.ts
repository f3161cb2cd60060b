import {
  EVENT_TYPE_PREFIX,
  NAME_PATTERN,
  nearest,
  oneLine,
  Refusal,
  schemaVersionOf,
  type Digest,
  type Fact,
  type ReplicationEvent,
  type Tree,
} from '@replab/contracts';
import type { Bus, Head } from '@replab/eventlog';
import { evolve, objectTo, type Replication } from '@replab/replication';
import { LRUCache } from 'lru-cache';
import { appendSigned } from './append-signed.ts';
import { complete, type Author, type Decision } from './complete.ts';
import { halfCopied, mayBeHalfCopied } from './copy-records.ts';
import { Reader } from './reader.ts';

/** It is asked again whenever another writer got in first. Undefined appends nothing. */
export type Decide = (state: Replication) => Decision | undefined | Promise<Decision | undefined>;

type DecideOrCreate = (state: Replication | undefined) => ReturnType<Decide>;

const HISTORIES_KEPT = 256;

/** Reads replications from the log, and adds to them one guarded event at a time. */
export class ReplicationStore {
  /** Each is told of every event that this store appends. */
  readonly listeners = new Set<
    (event: ReplicationEvent, before: Replication | undefined) => void
  >();
  private readonly readers = new LRUCache<string, Reader>({ max: HISTORIES_KEPT });

  constructor(
    private readonly bus: Pick<Bus, 'log' | 'keyring' | 'blobs'>,
    private readonly now = () => Date.now(),
  ) {}

  /** Those that are half copied are not among them. */
  async names(): Promise<string[]> {
    const names = await this.bus.log.names('replication');
    const unfinished = await this.halfCopies();
    return names.filter((name) => !unfinished.has(name));
  }

  /** By name, how to finish each copy that is not whole. */
  async halfCopies(): Promise<Map<string, Refusal>> {
    const found = new Map<string, Refusal>();
    for (const name of await this.bus.log.names('copy')) {
      // What is wrong with a history is told to whoever loads it.
      const half = await mayBeHalfCopied(this.bus, name)
        .then(async (may) => may && (await this.caughtUp(name)).halfCopy)
        .catch(() => undefined);
      if (half) found.set(name, halfCopied(name, half.record));
    }
    return found;
  }

  /** A history that is known to be this lab's own is not read again for this. */
  async isHalfCopied(name: string): Promise<boolean> {
    const known = this.readers.get(name)?.position?.state;
    if (known && !known.dormant) return false;
    return (await this.caughtUp(name)).halfCopy !== undefined;
  }

  /** For a line of a service's log: a replication, and its last event that this store has read. */
  whereabouts(name: string): { replication: string; event: number | undefined } {
    return { replication: name, event: this.readers.peek(name)?.position?.state.number };
  }

  /** A reader at the start of a history, for whoever needs each event and not just the state. */
  reader(name: string): Reader {
    return new Reader(this.bus, name);
  }

  /** The state as of the log's last event. */
  async find(name: string): Promise<Replication | undefined> {
    return (await this.caughtUp(name)).position?.state;
  }

  async load(name: string): Promise<Replication> {
    const state = NAME_PATTERN.test(name) ? await this.find(name) : undefined;
    if (state) return state;
    const half = this.readers.get(name)?.halfCopy;
    if (half) throw halfCopied(name, half.record);
    const meant = nearest(name, await this.names());
    throw new Refusal(
      'not-found',
      `There is no replication called "${oneLine(name, 80)}".`,
      meant ? `Did you mean ${meant}?` : '`replab list` shows them all.',
    );
  }

  async create(
    author: Author,
    data: Fact<'replication.initialized'>['data'],
    files: Tree,
  ): Promise<Replication> {
    const decision = { type: 'replication.initialized', data, changes: files } as const;
    return this.write(data.name, author, () => decision);
  }

  /** Appends what `decide` gives, and returns the state just after. A fact that may not count is refused. */
  async change(name: string, author: Author, decide: Decide): Promise<Replication> {
    if (!this.readers.get(name)?.position) await this.load(name);
    return this.write(name, author, (state) => state && decide(state));
  }

  /** Appends the event that makes a fork whole, unless another process has. */
  async finishFork(name: string, author: Author, fact: Fact<'replication.forked'>) {
    const decide = (state?: Replication) =>
      (state?.origin?.number ?? 0) > fact.data.from.event ? undefined : fact;
    return this.write(name, author, decide, fact.data.from.digest);
  }

  private async caughtUp(name: string): Promise<Reader> {
    const reader = this.readers.get(name) ?? this.reader(name);
    this.readers.set(name, reader);
    await reader.catchUp();
    return reader;
  }

  private async write(
    name: string,
    author: Author,
    decide: DecideOrCreate,
    forkedAt?: Digest,
  ): Promise<Replication> {
    // The append is guarded, so what this process last saw is a safe guess, and mostly right.
    const known = this.readers.get(name);
    let guess = known?.position && !known.position.state.dormant ? known : undefined;
    for (; ; guess = undefined) {
      const reader = guess ?? (await this.caughtUp(name));
      const { position, halfCopy } = reader;
      if (halfCopy && halfCopy.record.from.digest !== forkedAt) {
        throw halfCopied(name, halfCopy.record);
      }
      const { head, state } = position ?? halfCopy ?? {};
      const [decided] = await Promise.allSettled([allowed(state, decide)]);
      if (decided.status === 'fulfilled' && decided.value) {
        const appended = await this.append(name, { head, state }, decided.value, author);
        if (!appended) continue;
        // The event stands even if this fails, and the next read then finds it.
        await reader.take([appended.stored]).catch(() => undefined);
        return appended.after;
      }
      // No guard checks a refusal, or a decision to do nothing.
      if (guess && (await this.caughtUp(name)).position?.head.digest !== head?.digest) continue;
      if (decided.status === 'rejected') throw decided.reason;
      return state ?? this.load(name);
    }
  }

  /** Undefined if another writer got in first. */
  private async append(
    name: string,
    { head, state }: { head: Head | undefined; state: Replication | undefined },
    decision: Decision,
    author: Author,
  ) {
    const event = await complete(this.bus, this.now(), state, decision, author);
    const after = evolve(state, event);
    const draft = {
      source: `urn:replab:replication:${after.id}`,
      type: EVENT_TYPE_PREFIX + event.type,
      time: event.time,
      schemaversion: schemaVersionOf(decision),
      actor: author.actor,
      data: event.data,
    };
    const signer = event.signedBy && author.signer;
    const stored = await appendSigned(this.bus, { kind: 'replication', name }, head, draft, signer);
    if (!stored) return undefined;
    for (const tell of this.listeners) tell(event, state);
    return { stored, after };
  }
}

/** The decision, unless the state machine objects to it. */
async function allowed(state: Replication | undefined, decide: DecideOrCreate) {
  const decision = await decide(state);
  const objection = decision && state && objectTo(state, decision);
  if (objection) throw objection;
  return decision;
}
