import { stat } from 'node:fs/promises';
import { isAbsolute } from 'node:path';
import type { BenchRun, Hold } from '@replab/bench';
import { openSlots, repeatsAtMs } from '@replab/bench/history';
import { Backlog, Dispatcher, type Subscription } from '@replab/eventlog';
import { INSTANCE, type Lab } from '@replab/host';
import { RUNNER } from '../author.ts';
import { chooseDriver } from '../drivers/choose-driver.ts';
import { storePrompts, type Prompts } from '../prompts.ts';
import { conductAttempt, type Claimed, type Outcome } from './attempt.ts';
import { channelOf } from './channel.ts';
import { repeatRun } from './series.ts';

const WATCH_HOLDER_MS = 2_000;
/** A laptop's timers stand still while it sleeps. */
const LONGEST_WAIT_MS = 600_000;

export interface DeskOptions {
  readonly lab: Lab;
  readonly onError: (error: unknown, name?: string, event?: number) => void;
  /** Work on this run alone, as many at once as it asks for, and leave schedules to a lab that is up. */
  readonly only?: string;
}

interface Running {
  readonly name: string;
  readonly start: number;
  readonly stopper: AbortController;
  readonly ended: Promise<void>;
}

/** Makes the attempts that benchmark runs have open. Any number of desks may share a log. */
export class BenchDesk {
  readonly backlog = new Backlog();
  private readonly dispatcher: Dispatcher;
  private readonly running = new Set<Running>();
  /** With an open attempt, and waiting for room here. */
  private readonly queue = new Set<string>();
  private room: number;
  private subscription: Subscription | undefined;

  private constructor(
    private readonly options: DeskOptions,
    private readonly prompts: Prompts,
  ) {
    this.room = options.only ? Infinity : options.lab.settings.sessions.concurrency;
    this.dispatcher = new Dispatcher((name) => this.backlog.during(name, () => this.attend(name)), {
      failed: (name, error) => {
        if (this.backlog.failed(name, 0, error)) options.onError(error, name);
      },
      idle: () => undefined,
    });
  }

  static async open(options: DeskOptions): Promise<BenchDesk> {
    const { lab, only } = options;
    const { log, blobs } = lab.bus;
    await lab.sandbox();
    const desk = new BenchDesk(options, await storePrompts(blobs));
    // The lease comes first: an attempt that is held by an instance with no lease counts as lost.
    await lab.presence.offer();
    const wake = (name: string) => desk.dispatcher.wake(name);
    const histories = { kind: 'bench', name: only } as const;
    desk.subscription = await log.follow(histories, await log.lastSequence(), (name, _, toCome) => {
      desk.backlog.heard(name, toCome);
      wake(name);
    });
    (only ? [only] : await lab.benches.names()).forEach(wake);
    return desk;
  }

  /** Ends what is running, and hands it back. */
  async close(): Promise<void> {
    await this.subscription?.stop();
    await this.dispatcher.stop();
    const all = [...this.running];
    for (const { stopper } of all) stopper.abort();
    await Promise.all(all.map(({ ended }) => ended));
  }

  private async attend(name: string): Promise<number | undefined> {
    const { lab, only } = this.options;
    // One that ends while the history is being read must not look lost.
    const own = [...this.running].filter((running) => running.name === name);
    const run = await lab.benches.load(name);
    if (!run) return undefined;
    for (const { start, stopper } of own) {
      if (!run.holds.some((hold) => hold.start === start)) stopper.abort();
    }
    const others = run.holds.filter(({ start }) => !own.some((running) => running.start === start));
    for (const hold of others) await this.takeBackIfLost(name, hold);

    const repeatsAt = only ? undefined : repeatsAtMs(run);
    const waitMs = (repeatsAt ?? run.outage?.untilMs ?? 0) - Date.now();
    if (waitMs <= 0) await (repeatsAt ? repeatRun(lab, name, run) : this.takeOne(name, run));
    const longest = others.length > 0 ? WATCH_HOLDER_MS : LONGEST_WAIT_MS;
    return waitMs > 0 ? Math.min(waitMs, longest) : others.length > 0 ? longest : undefined;
  }

  private async takeBackIfLost(name: string, { instance, start }: Hold): Promise<void> {
    if (instance !== INSTANCE && (await this.options.lab.presence.isAlive(instance))) return;
    const detail = 'The process that ran it died.';
    await this.end(name, { type: 'bench.interrupted', data: { start, cause: 'lost', detail } });
  }

  /** Its own event brings the next look, which takes one more. */
  private async takeOne(name: string, seen: BenchRun): Promise<void> {
    const { lab } = this.options;
    const { agent, model, capsules } = seen.request;
    if (openSlots(seen).length === 0 || lab.workload.isDraining) return;
    // A runner that lacks the key or the folder leaves the run to one that has them.
    const chosen = chooseDriver(lab, agent, model ?? undefined);
    if (!chosen) return;
    if (isAbsolute(capsules) && !(await stat(capsules).catch(() => undefined))) {
      // The dispatcher tries again, at longer and longer intervals.
      throw new Error(`The folder of capsules, ${capsules}, is not on this host.`);
    }
    if (this.room === 0) return void this.queue.add(name);

    this.room -= 1;
    let claimed: Omit<Claimed, 'signal'> | undefined;
    try {
      const about = {
        instance: INSTANCE,
        agent_version: chosen.version,
        prompts: this.prompts.digest,
      };
      const run = await lab.benches.change(name, RUNNER, (now) => {
        const [slot] = now ? openSlots(now) : [];
        return slot && { type: 'bench.started', data: { ...slot, ...about } };
      });
      const hold = run?.holds.at(-1);
      claimed = run && hold && { name, run, hold, chosen, prompts: this.prompts };
    } finally {
      if (claimed) this.carryOut(claimed);
      else this.release();
    }
  }

  private carryOut(claimed: Omit<Claimed, 'signal'>): void {
    const { lab, onError } = this.options;
    const [{ name }, { start }, stopper] = [claimed, claimed.hold, new AbortController()];
    const ended = conductAttempt(lab, { ...claimed, signal: stopper.signal })
      .then((outcome) => this.end(name, outcome))
      .then(() => lab.bus.liveTranscripts.discard({ name: channelOf(name), start }))
      .catch((error: unknown) => onError(error, name, start))
      .finally(() => {
        this.running.delete(running);
        this.queue.add(name);
        this.release();
      });
    const running = { name, start, stopper, ended };
    this.running.add(running);
    lab.workload.track(ended);
  }

  private release(): void {
    this.room += 1;
    for (const name of this.queue) this.dispatcher.wake(name);
    this.queue.clear();
  }

  private async end(name: string, outcome: Outcome): Promise<void> {
    await this.options.lab.benches.change(name, RUNNER, (run) =>
      run?.holds.some(({ start }) => start === outcome.data.start) ? outcome : undefined,
    );
  }
}
