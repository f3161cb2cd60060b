import { encodeText, explain, Refusal, type Digest, type ListedKind } from '@replab/contracts';
import type { Lab } from '@replab/host';
import { resultsOfRun } from '@replab/host/bench';
import {
  AuditStore,
  openBenchStore,
  openListingStore,
  type Listing,
  type Reader,
} from '@replab/replication-store';
import { digestOf } from '@replab/workspace';
import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import type { Log } from '../log.ts';
import type { Rows } from '../tables.ts';
import { auditRows } from './audit.ts';
import { benchRows, type Marks } from './bench.ts';
import { passagesOf, type Attempt } from './passages.ts';
import { replicationRows } from './replication.ts';
import { SessionLedger } from './sessions.ts';

export interface Subject {
  readonly kind: ListedKind;
  readonly name: string;
}

/** All the rows of one history. They replace any that it had. */
export interface Projected extends Subject {
  readonly rows: Rows;
}

interface Followed {
  readonly reader: Reader;
  readonly sessions: SessionLedger;
  readonly jobEnds: Map<number, Digest>;
  finished: string | null;
}

const KEPT = { max: 256 };

/** Turns histories into rows. What it remembers holds for one log only, so it shares no store with the lab. */
export class Projection {
  private readonly followed = new LRUCache<string, Followed>(KEPT);
  private readonly marks = new LRUCache<string, Marks>(KEPT);
  private readonly audits;
  private readonly benches;
  private readonly listings;

  constructor(
    private readonly lab: Lab,
    private readonly log: Log,
  ) {
    this.audits = new AuditStore(lab.bus);
    this.benches = openBenchStore(lab.bus);
    this.listings = openListingStore(lab.bus);
  }

  /** As of the history's last event. `source` is that of the words which are stored for it. */
  async project({ kind, name }: Subject, source: string | null | undefined): Promise<Projected> {
    const problems: string[] = [];
    const attempt: Attempt = (read) =>
      read().catch((error: unknown) => {
        if (!isLasting(error)) throw error;
        problems.push(explain(error));
        return undefined;
      });
    const listing = (await attempt(() => this.listings.load(name)))?.[kind];
    const rows = await attempt(() => {
      if (kind === 'audit') return auditRows(this.audits, name, Boolean(listing), attempt);
      if (kind === 'bench') return this.bench(name, Boolean(listing));
      return this.replication(name, listing, source, attempt);
    });
    const [problem] = problems.sort();
    if (problem === undefined) return { kind, name, rows: rows ?? {} };
    this.log.warn({ [kind]: name }, `The catalog lacks some or all of ${name}. ${problem}`);
    // With no source, its documents are read again the next time.
    const search = rows?.search?.map((row) => ({ ...row, source: null })) ?? [];
    return { kind, name, rows: { ...rows, search, unreadable: [{ name, kind, problem }] } };
  }

  private async replication(
    name: string,
    listing: Listing | undefined,
    stored: string | null | undefined,
    attempt: Attempt,
  ): Promise<Rows> {
    const followed = this.followed.get(name) ?? {
      reader: this.lab.store.reader(name),
      sessions: new SessionLedger(),
      jobEnds: new Map<number, Digest>(),
      finished: null,
    };
    for (const entry of await followed.reader.advance()) {
      const {
        event,
        stored: { digest },
        before,
        after,
      } = entry;
      followed.sessions.note(entry);
      if (event.type === 'job.finished') followed.jobEnds.set(event.number, digest);
      if (after.end && !before?.end) followed.finished = event.time;
    }
    const { reader, sessions, jobEnds, finished } = followed;
    if (finished) this.followed.delete(name);
    else this.followed.set(name, followed);
    const state = reader.position?.state;
    if (!state) return {};

    const hiding = listing?.withhold.length ? listing.number : 0;
    const source = digestOf(encodeText(JSON.stringify([state.tree, state.claims, hiding]))).slice(
      0,
      20,
    );
    const passages =
      source === stored ? undefined : await passagesOf(this.lab, state, listing, attempt);
    return {
      ...replicationRows(state, {
        passages,
        source,
        finished,
        jobEnds,
        isPublic: Boolean(listing),
      }),
      sessions: sessions.rows(name, state.work?.hold?.start),
    };
  }

  private async bench(name: string, isPublic: boolean): Promise<Rows> {
    const stored = await this.benches.load(name);
    if (!stored) return {};
    const run = { ...stored, name };
    // Grading reads every report, and only a finished attempt can change a mark.
    const key = `${name} ${run.attempts.length}`;
    const { tasks_total, tasks_passed, questions_total, questions_correct } =
      this.marks.get(key) ?? (await resultsOfRun(this.lab, run, { rule: 'published' }));
    const marks = { tasks_total, tasks_passed, questions_total, questions_correct };
    this.marks.set(key, marks);
    return benchRows(run, marks, isPublic);
  }
}

/** Whether it lies in what was read. Any other failure is the connection's, and the batch is tried again. */
function isLasting(error: unknown): boolean {
  if (error instanceof Refusal) return error.code !== 'lab-unreachable';
  return [z.ZodError, SyntaxError, TypeError, RangeError].some((kind) => error instanceof kind);
}
