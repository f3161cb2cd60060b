import { explain, ListedKind, Refusal } from '@replab/contracts';
import type { Arrival } from '@replab/eventlog';
import type { Lab } from '@replab/host';
import { sql } from 'kysely';
import pMap from 'p-map';
import type { Sql } from './database/database.ts';
import { moveOn, type Edition } from './editions.ts';
import type { Log } from './log.ts';
import { Projection, type Subject } from './rows/projection.ts';
import { writeRows } from './write-rows.ts';

const BATCH = { histories: 100, events: 20_000 };
const READ_AT_ONCE = 8;
const READ_MS = 30_000;

/** Brings one edition up to date with the log, a batch at a time. */
export class Scribe {
  private readonly projection: Projection;
  /** A history is read to its end, so its later events up to this place need no second reading. */
  private readonly readThrough = new Map<string, number>();
  private revision: number | undefined;

  constructor(
    private readonly lab: Lab,
    private readonly db: Sql,
    private readonly log: Log,
  ) {
    this.projection = new Projection(lab, log);
  }

  /**
   * Writes the next batch, if there is one, and gives the edition as it then is. Undefined if another
   * projector was quicker. Histories are read after `edition` was, so no row can go back in time.
   */
  async advance(edition: Edition, last: number): Promise<Edition | undefined> {
    const isFirst = this.revision === undefined;
    if (edition.revision !== this.revision) this.readThrough.clear();
    const { subjects, sequence } = await fromLog(this.changes(edition.sequence, last));
    const tables = this.db.withSchema(edition.schema);
    if (isFirst) {
      // An upgrade or a restored blob may have made them readable.
      const unread = await tables.selectFrom('unreadable').select(['kind', 'name']).execute();
      for (const subject of unread) subjects.set(keyOf(subject), subject);
    }
    if (subjects.size === 0 && sequence === edition.sequence) {
      this.revision = edition.revision;
      return edition;
    }

    const stored = await tables
      .selectFrom('search')
      .select(['kind', 'name', 'source'])
      .where(sql<boolean>`name = any(${[...subjects.values()].map(({ name }) => name)})`)
      .execute();
    const sources = new Map(stored.map((row) => [keyOf(row), row.source]));
    const batch = await pMap(
      subjects,
      ([key, subject]) => this.projection.project(subject, sources.get(key)),
      // No reading may still be under way when the batch is tried again.
      { concurrency: READ_AT_ONCE, stopOnError: false },
    ).catch((error: unknown) => {
      throw unreachable(error instanceof AggregateError ? error.errors[0] : error);
    });
    const digest = (await fromLog(this.lab.bus.log.digestAt(sequence))) ?? null;
    const after = { ...edition, sequence, digest, revision: edition.revision + 1 };
    const isWritten = await this.db.transaction().execute(async (tx) => {
      // A batch that a crash loses is lost with its position. A projector that hangs must not keep the lock.
      await sql`set local synchronous_commit = off; set local enable_seqscan = off;
        set local jit = off; set local idle_in_transaction_session_timeout = '60s'`.execute(tx);
      if (!(await moveOn(tx, edition, after))) return false;
      await writeRows(tx, edition.schema, batch, ({ kind, name }, problem) =>
        this.log.warn({ [kind]: name }, `The catalog lacks ${name}. ${problem}`),
      );
      return true;
    });
    if (!isWritten) return undefined;
    this.revision = after.revision;
    if (sequence >= last) this.readThrough.clear();
    else for (const key of subjects.keys()) this.readThrough.set(key, last);
    return after;
  }

  private async changes(after: number, last: number) {
    const subjects = new Map<string, Subject>();
    if (after >= last) return { subjects, sequence: after };
    const arrivals = await this.lab.bus.log.tail(after, { withBytes: false });
    const timer = setTimeout(() => void arrivals.stop(), READ_MS);
    try {
      for await (const { history, sequence } of arrivals) {
        for (const subject of subjectsOf(history)) {
          const key = keyOf(subject);
          if (sequence > (this.readThrough.get(key) ?? 0)) subjects.set(key, subject);
        }
        const isFull = subjects.size >= BATCH.histories || sequence - after >= BATCH.events;
        if (isFull || sequence >= last) return { subjects, sequence };
      }
    } finally {
      clearTimeout(timer);
      await arrivals.stop();
    }
    throw new Error('it did not come to its end');
  }
}

/** Keeps a failure of the log's from being laid to the database. */
export function fromLog<Value>(reading: Promise<Value>): Promise<Value> {
  return reading.catch((error: unknown) => Promise.reject(unreachable(error)));
}

function unreachable(cause: unknown): Refusal {
  const message = `The catalog cannot read the log (${explain(cause)}).`;
  return new Refusal('lab-unreachable', message, 'Check that the NATS server runs.', { cause });
}

function subjectsOf({ kind, name }: Arrival['history']): Subject[] {
  if (kind === 'copy') return [{ kind: 'replication', name }];
  const kinds = ListedKind.options.filter((listed) => kind === listed || kind === 'listing');
  return kinds.map((listed) => ({ kind: listed, name }));
}

function keyOf({ kind, name }: Subject): string {
  return `${kind} ${name}`;
}
