import { availableParallelism } from 'node:os';
import { dueRun } from '@replab/audit';
import { explain, type AuditFact } from '@replab/contracts';
import { Backlog, Dispatcher, type Subscription } from '@replab/eventlog';
import { INSTANCE, signingAuthor, type Lab } from '@replab/host';
import type { Audits, Author } from '@replab/replication-store';
import { conductAudit } from './conduct.ts';

const WATCH_HOLDER_MS = 2_000;
/** A laptop's timers stand still while it sleeps. */
const LONGEST_WAIT_MS = 600_000;
const BOOKMARK_EVERY_MS = 1_000;

export interface DeskOptions {
  readonly lab: Lab;
  readonly onError: (error: unknown, name?: string, event?: number) => void;
  /** Answer the requests for these papers alone, and leave retests and schedules to a lab that is up. */
  readonly only?: ReadonlySet<string>;
}

/** Runs the audits that are due, a few at a time. Any number of desks may share a log. */
export class AuditDesk {
  readonly backlog = new Backlog();
  private readonly dispatcher: Dispatcher;
  private readonly running = new Map<
    string,
    { start: number; stopper: AbortController; ended: Promise<void> }
  >();
  /** Due, and waiting for room here. */
  private readonly queue = new Set<string>();
  /** With a run under way or to come. */
  private readonly open = new Set<string>();
  private room: number;
  private sequence = 0;
  private markedAt = -Infinity;
  private subscription: Subscription | undefined;

  private constructor(
    private readonly options: DeskOptions,
    private readonly author: Author,
  ) {
    this.room = options.lab.settings.audit.concurrency ?? availableParallelism();
    const look = (name: string) =>
      this.backlog.during(name, () => this.attend(name)).finally(() => this.callNext());
    this.dispatcher = new Dispatcher(look, {
      failed: (name, error) => {
        if (this.backlog.failed(name, 0, error)) options.onError(error, name);
      },
      idle: (failing) => this.bookmark(failing),
    });
  }

  static async open(options: DeskOptions): Promise<AuditDesk> {
    const { lab, only } = options;
    const { log, liveStates } = lab.bus;
    await lab.sandbox();
    const desk = new AuditDesk(options, await signingAuthor(lab, 'auditor', 'service:auditor'));
    // The lease comes first: a run that is held by an instance with no lease counts as lost.
    await lab.presence.offer();
    const start = only
      ? { sequence: await log.lastSequence(), names: only }
      : await liveStates.openAudits();
    desk.sequence = start.sequence;
    for (const name of start.names) desk.dispatcher.wake(name);
    desk.subscription = await log.follow(
      { kind: 'audit' },
      start.sequence,
      (name, sequence, toCome) => {
        desk.sequence = sequence;
        if (only && !only.has(name)) return;
        desk.backlog.heard(name, toCome);
        desk.dispatcher.wake(name);
      },
    );
    return desk;
  }

  /** Ends what is running, and hands it back. */
  async close(): Promise<void> {
    await this.subscription?.stop();
    await this.dispatcher.stop();
    const all = [...this.running.values()];
    for (const { stopper } of all) stopper.abort();
    await Promise.all(all.map(({ ended }) => ended));
  }

  private async attend(name: string): Promise<number | undefined> {
    const { lab, only } = this.options;
    const history = await lab.audits.load(name);
    const [{ hold }, due, running] = [history, dueRun(history), this.running.get(name)];
    if (hold ?? due) this.open.add(name);
    else this.open.delete(name);
    if (running) {
      if (hold?.start !== running.start) running.stopper.abort();
      return undefined;
    }
    if (hold) {
      if (hold.instance !== INSTANCE && (await lab.presence.isAlive(hold.instance)))
        return WATCH_HOLDER_MS;
      await this.end(name, {
        type: 'audit.interrupted',
        data: { start: hold.start, cause: 'lost' },
      });
      return undefined;
    }
    if (!due || lab.workload.isDraining || (only && due.reason !== 'request')) return undefined;
    if (due.atMs > Date.now()) return Math.min(due.atMs - Date.now(), LONGEST_WAIT_MS);
    if (this.room === 0) this.queue.add(name);
    else
      await this.claim(name, history, {
        type: 'audit.started',
        data: { instance: INSTANCE, reason: due.reason },
      });
    return undefined;
  }

  private async claim(name: string, seen: Audits, started: AuditFact): Promise<void> {
    this.room -= 1;
    try {
      const history = await this.options.lab.audits.change(name, this.author, ({ number }) =>
        number === seen.number ? started : undefined,
      );
      if (!history) return;
      const stopper = new AbortController();
      const ended = this.carryOut(name, history, stopper.signal)
        .catch((error: unknown) => this.options.onError(error, name, history.number))
        .finally(() => {
          this.running.delete(name);
          this.room += 1;
          this.dispatcher.wake(name);
        });
      this.running.set(name, { start: history.number, stopper, ended });
      this.options.lab.workload.track(ended);
    } finally {
      if (!this.running.has(name)) this.room += 1;
    }
  }

  private async carryOut(name: string, history: Audits, signal: AbortSignal): Promise<void> {
    const start = history.number;
    try {
      const data = await conductAudit(this.options.lab, name, history, signal);
      await this.end(name, { type: 'audit.finished', data: { ...data, start } });
    } catch (error) {
      if (!signal.aborted)
        throw new Error(`The audit could not be recorded: ${explain(error)}`, { cause: error });
      await this.end(name, { type: 'audit.interrupted', data: { start, cause: 'stopped' } });
    }
  }

  private async end(name: string, fact: AuditFact & { data: { start: number } }): Promise<void> {
    await this.options.lab.audits.change(name, this.author, ({ hold }) =>
      hold?.start === fact.data.start ? fact : undefined,
    );
  }

  private callNext(): void {
    const [next] = this.queue;
    if (next !== undefined && this.room > 0 && this.queue.delete(next)) this.dispatcher.wake(next);
  }

  /** A bookmark that is behind only costs the next desk some reading. */
  private bookmark(failing: readonly string[]): void {
    const { lab, only, onError } = this.options;
    if (only || performance.now() - this.markedAt < BOOKMARK_EVERY_MS) return;
    this.markedAt = performance.now();
    const position = { sequence: this.sequence, names: [...this.open, ...failing] };
    lab.bus.liveStates.saveOpenAudits(position).catch(onError);
  }
}
