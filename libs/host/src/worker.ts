import { explain, isRefusal, oneLine, type Fact } from '@replab/contracts';
import { startable, type Replication, type Work } from '@replab/replication';
import type { Author, Decide, Decision } from '@replab/replication-store';
import { INSTANCE } from './instance.ts';
import type { Lab } from './lab.ts';
import type { Log } from './log.ts';
import { Queue } from './queue.ts';
import { clusterKeyOf } from './secrets/cluster-key.ts';
import { secretsOf } from './secrets/lab-secrets.ts';
import { Secrets } from './secrets/secrets.ts';
import { Interruption, type Task } from './task.ts';
import type { WorkFolders } from './work-folders.ts';

const UNMET_LISTED = 20;

/** A way to do the work, or the fact that puts it off. */
type Offered = Task | Fact<'jobs.postponed'> | undefined;

export interface WorkerOptions {
  readonly lab: Lab;
  readonly log: Log;
  /** Its actor names the service. */
  readonly author: Author;
  readonly kinds: readonly Work['kind'][];
  /** By default, the lab's work folders. */
  readonly folders?: WorkFolders;
  /** Called at each look at a replication that this process is not working on, before any claim. */
  readonly tidy?: (state: Replication) => Promise<void>;
  /** Undefined for work that this process cannot do, which is then left to another. */
  taskFor(state: Replication, work: Work): Offered | Promise<Offered>;
}

interface Running {
  readonly start: number;
  readonly stopper: AbortController;
}

/**
 * Claims scheduled work by a guarded append, does it in the background, and records how it ended.
 * So each piece has one holder, and the result of one who lost it is refused.
 */
export class Worker {
  private readonly running = new Map<string, Running>();
  /** Work keeps its place until it is recorded, and is here until its folder has gone too. */
  private readonly unended = new Set<Promise<void>>();
  /** By replication, the labels of work that could start, and that this host cannot do. */
  private readonly unmet = new Map<string, string[]>();
  private readonly queue: Queue;
  private readonly unreport: () => void;

  constructor(private readonly options: WorkerOptions) {
    const { lab, author } = options;
    const queue = (this.queue = new Queue(lab.settings.sessions.concurrency));
    this.unreport = lab.workload.report(author.actor.replace('service:', ''), () => ({
      work: { capacity: queue.capacity, running: [...this.running.keys()], waiting: queue.length },
      unmet: [...this.unmet].slice(0, UNMET_LISTED).map(([name, needs]) => ({ name, needs })),
    }));
  }

  /** Looks at one replication. `lookAgain` is called when it is worth another look. */
  async attend(name: string, lookAgain: () => void): Promise<void> {
    let waits = false;
    try {
      waits = await this.look(name, lookAgain);
    } finally {
      if (!waits) this.queue.leave(name);
    }
  }

  /** Ends what is running, and hands it back to be scheduled again. */
  async stop(): Promise<void> {
    for (const { stopper } of this.running.values()) stopper.abort();
    await Promise.all(this.unended);
    this.unreport();
  }

  /** Says whether its work waits for a place here. */
  private async look(name: string, lookAgain: () => void): Promise<boolean> {
    const { lab, kinds } = this.options;
    const state = await lab.store.find(name);
    this.unmet.delete(name);
    const running = this.running.get(name);
    if (running) {
      if (state?.work?.hold?.start !== running.start) running.stopper.abort();
      return false;
    }
    if (state) await this.options.tidy?.(state);
    if (!state?.work || !kinds.includes(state.work.kind)) return false;
    const { kind, hold, number } = state.work;
    if (hold?.instance === INSTANCE) {
      const unrecorded = new Interruption('fault', 'The result could not be written to the log.');
      await this.record(name, () => interrupted(kind, hold.start, unrecorded));
      return false;
    }
    const isAble = !runsCode(state.work) || lab.workload.lacks(state.needs).length === 0;
    if (startable(state) && !isAble) this.unmet.set(name, [...(state.needs ?? [])]);
    if (!startable(state) || !isAble || lab.workload.isDraining) return false;
    if (!this.queue.take(name, number, lookAgain)) return true;
    await this.take(state, state.work, lookAgain);
    return false;
  }

  private async take(before: Replication, work: Work, lookAgain: () => void): Promise<void> {
    const { name } = before;
    try {
      const task = await this.options.taskFor(before, work);
      const state = task && (await this.record(name, () => ('claim' in task ? task.claim : task)));
      if (!state || !('claim' in task)) return;
      const running = { start: state.number, stopper: new AbortController() };
      const makeWay = () => {
        if (this.running.get(name) !== running) return;
        this.running.delete(name);
        this.queue.release();
        lookAgain();
      };
      this.running.set(name, running);
      const ended = this.carryOut(task, state, work, running.stopper.signal, makeWay).finally(
        () => {
          this.unended.delete(ended);
          makeWay();
        },
      );
      this.unended.add(ended);
      this.options.lab.workload.track(ended);
    } finally {
      if (!this.running.has(name)) this.queue.release();
    }
  }

  private async carryOut(
    task: Task,
    state: Replication,
    { kind }: Work,
    signal: AbortSignal,
    makeWay: () => void,
  ) {
    const { name, id, number: start } = state;
    const log = this.options.log.child({ project: name, replication: name, event: start });
    const key = `${id}-${start}`;
    const { lab, folders = lab.workFolders } = this.options;
    const perform = async (folder: string) => {
      const secrets = await secretsOf(lab, state);
      const deferred: (() => Promise<void>)[] = [];
      const decide = await task.perform({
        ...{ state, start, key, folder, signal, secrets },
        blobs: secrets.guard(lab.bus.blobs),
        defer: (cleanUp) => void deferred.unshift(cleanUp),
      });
      await this.record(name, decide);
      for (const cleanUp of deferred) await cleanUp();
      makeWay();
    };
    try {
      log.info(`Started a ${kind}.`);
      await folders.lend(`${name}.${key}`, perform);
    } catch (error) {
      const interruption = asInterruption(error, signal);
      log.warn({ err: error }, `The ${kind} was interrupted. ${interruption.message}`);
      // Should this fail too, the next look finds work that is held here and is not running.
      await this.record(name, () => interrupted(kind, start, interruption)).catch(() => undefined);
    }
  }

  /** Undefined if the replication has moved on meanwhile, so that the event no longer applies. */
  private async record(name: string, decide: Decide): Promise<Replication | undefined> {
    const { lab, author } = this.options;
    try {
      return await lab.store.change(name, author, async (state) => {
        const decision = await decide(state);
        const secrets = new Secrets(state.secrets ?? [], lab.env, [], await clusterKeyOf(lab));
        return decision && ({ ...decision, data: secrets.scrubData(decision.data) } as Decision);
      });
    } catch (error) {
      if (isRefusal(error, 'stale-claim') || isRefusal(error, 'wrong-state')) return undefined;
      throw error;
    }
  }
}

/** The Advisor and the Reviewer only read and write, which any host can do. */
function runsCode(work: Work): boolean {
  return work.kind !== 'session' || work.role === 'ra';
}

function asInterruption(error: unknown, signal: AbortSignal): Interruption {
  if (error instanceof Interruption) return error;
  return signal.aborted
    ? new Interruption('stopped', 'The lab was stopped.')
    : new Interruption('fault', explain(error));
}

function interrupted(kind: Work['kind'], start: number, why: Interruption): Fact {
  const data = { start, cause: why.cause, detail: oneLine(why.message, 1000) };
  return { type: `${kind}.interrupted`, data };
}
