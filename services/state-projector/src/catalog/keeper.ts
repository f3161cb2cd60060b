import { EventEmitter, once } from 'node:events';
import { setTimeout } from 'node:timers/promises';
import { explain, oneLine, Refusal, type Follower } from '@replab/contracts';
import type { Lab } from '@replab/host';
import { isMissing, type Database } from './database/database.ts';
import { beginEdition, discard, listEditions, promote, type Edition } from './editions.ts';
import type { Log } from './log.ts';
import { fromLog, Scribe } from './scribe.ts';
import { CATALOG_VERSION } from './tables.ts';

/** With no new event, how often it looks whether the database is still there, and still this log's. */
const LOOK_EVERY_MS = 2_000;
/** Unless someone waits, events that come this close together share a batch. */
const GATHER_MS = 200;
/** In batches. */
const TIDY_EVERY = 200;

/** Keeps a database's editions up with the log, and replaces those that cannot be used. */
export class Keeper {
  /** As they were last seen. None is of another log. */
  live: Edition | undefined;
  building: Edition | undefined;
  /** Why the last round failed, if it did. */
  failure: Refusal | undefined;
  private readonly scribes = new Map<string, Scribe>();
  private readonly signals = new EventEmitter().setMaxListeners(0);
  private readonly stopping = new AbortController();
  private readonly running: Promise<unknown>;
  private wanted: 'now' | 'soon' | undefined;
  private rounds = { begun: 0, ended: 0 };
  /** The end of the log, as last heard. */
  private last = 0;

  constructor(
    private readonly lab: Lab,
    readonly database: Database,
    private readonly log: Log,
    readonly version = CATALOG_VERSION,
  ) {
    this.running = Promise.all([this.keep(), this.listen().catch(() => undefined)]);
  }

  get isStopping(): boolean {
    return this.stopping.signal.aborted;
  }

  get standing(): Follower {
    const lag = Math.max(this.last - ((this.live ?? this.building)?.sequence ?? 0), 0);
    return {
      name: 'catalog',
      lag,
      problem: this.failure ? oneLine(explain(this.failure), 400) : null,
    };
  }

  /** Waits until `isDone`, or until a round that began after this call fails, but no longer than `ms`. */
  async until(isDone: () => boolean, ms: number): Promise<void> {
    const deadline = performance.now() + ms;
    const { begun } = this.rounds;
    while (!isDone() && !this.isStopping && !(this.failure && this.rounds.ended > begun)) {
      this.wake('now');
      const left = deadline - performance.now();
      if (left <= 0) return;
      await this.heard('round', left);
    }
  }

  /** Waits for a whole round. */
  refresh(ms: number): Promise<void> {
    const { begun } = this.rounds;
    return this.until(() => this.rounds.ended > begun, ms);
  }

  /** Drops an edition that has lost a table, unless it is another release's. */
  async giveUp(edition: Edition, error: unknown): Promise<void> {
    if (edition.version !== this.version || !(await discard(this.database.sql, edition))) return;
    this.log.warn(`Part of the catalog is gone (${explain(error)}), and it is built anew.`);
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    this.signals.emit('round');
    this.wake('now');
    await this.running;
    await this.database.close();
  }

  private async keep(): Promise<void> {
    let wasMended = false;
    while (!this.isStopping) {
      this.wanted = undefined;
      this.rounds.begun++;
      let isBusy: boolean;
      try {
        isBusy = await this.round();
        [this.failure, wasMended] = [undefined, false];
      } catch (error) {
        // What mending does not help is a failure.
        isBusy = wasMended = !wasMended && (await this.database.mend(error).catch(() => false));
        if (!isBusy) this.fail(error);
      }
      this.rounds.ended++;
      this.signals.emit('round');
      if (!isBusy) await this.rest();
    }
  }

  /** Gives whether there is more to do at once. */
  private async round(): Promise<boolean> {
    const { sql: db } = this.database;
    const editions = await listEditions(db);
    for (const edition of editions) {
      if (await this.isOfThisLog(edition)) continue;
      this.live = this.building = undefined;
      this.log.warn('The catalog was built from another log, and is built anew.');
      await discard(db, edition);
      return true;
    }
    this.live = editions.find(({ live }) => live);
    this.building = editions.find(({ live }) => !live);
    for (const schema of this.scribes.keys()) {
      if (!editions.some((edition) => edition.schema === schema)) this.scribes.delete(schema);
    }
    const own = editions.filter(({ version }) => version === this.version);
    if (own.length === 0) {
      if (editions.some(({ version }) => version > this.version)) throw newerCatalog();
      await beginEdition(db, this.version);
      return true;
    }
    const last = await fromLog(this.lab.bus.log.lastSequence());
    let isBusy = false;
    for (const edition of own) {
      try {
        if (await this.advance(edition, last)) isBusy = true;
      } catch (error) {
        if (!isMissing(error)) throw error;
        await this.giveUp(edition, error);
        return true;
      }
    }
    return isBusy;
  }

  private async advance(edition: Edition, last: number): Promise<boolean> {
    const { sql: db } = this.database;
    const scribe = this.scribes.get(edition.schema) ?? new Scribe(this.lab, db, this.log);
    this.scribes.set(edition.schema, scribe);
    const after = await scribe.advance(edition, last);
    if (!after) return true;
    this[after.live ? 'live' : 'building'] = after;
    if (after !== edition && after.revision % TIDY_EVERY === 0) await this.database.tidy();
    if (after.live || after.sequence < last) return after.sequence < last;
    await promote(db, after);
    this.log.info({ schema: after.schema, sequence: after.sequence }, 'The catalog is built.');
    return true;
  }

  private async isOfThisLog({ sequence, digest }: Edition): Promise<boolean> {
    return sequence === 0 || (await fromLog(this.lab.bus.log.digestAt(sequence))) === digest;
  }

  private fail(error: unknown): void {
    const failure = error instanceof Refusal ? error : this.database.refusalFor(error);
    if (failure.message !== this.failure?.message) this.log.error(explain(failure));
    this.failure = failure;
  }

  private async listen(): Promise<void> {
    const { log } = this.lab.bus;
    this.last = await log.lastSequence();
    const arrivals = await log.tail(this.last, { withBytes: false });
    const hearing = (async () => {
      for await (const { sequence } of arrivals) {
        this.last = sequence;
        this.wake('soon');
      }
      // Should it fail, the regular look still finds new events.
    })().catch(() => undefined);
    if (!this.isStopping) await once(this.stopping.signal, 'abort');
    await arrivals.stop();
    await hearing;
  }

  private wake(when: 'now' | 'soon'): void {
    if (this.wanted !== 'now') this.wanted = when;
    this.signals.emit('wake');
    if (when === 'now') this.signals.emit('hurry');
  }

  private async rest(): Promise<void> {
    // Questions must not make it hammer a server that is down.
    if (this.failure) await setTimeout(GATHER_MS);
    if (!this.wanted) await this.heard('wake', LOOK_EVERY_MS);
    if (this.wanted === 'soon') await this.heard('hurry', GATHER_MS);
  }

  private heard(signal: 'round' | 'wake' | 'hurry', withinMs: number): Promise<void> {
    return new Promise((resolve) => {
      const end = () => {
        clearTimeout(timer);
        this.signals.off(signal, end);
        resolve();
      };
      const timer = globalThis.setTimeout(end, Math.min(withinMs, LOOK_EVERY_MS));
      this.signals.on(signal, end);
    });
  }
}

function newerCatalog(): Refusal {
  return new Refusal(
    'newer-format',
    'The catalog was built by a newer replab.',
    'Upgrade replab, or make it anew for this release with `replab rebuild --catalog`.',
  );
}
