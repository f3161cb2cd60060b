import { explain, isRefusal, oneLine, Refusal } from '@replab/contracts';
import { secretsOf, type Lab } from '@replab/host';
import type { Log } from '@replab/host/nest';
import { clusterJobs, startable, type Replication } from '@replab/replication';
import type { Decision } from '@replab/replication-store';
import { BackOff } from './back-off.ts';
import type { Cluster } from './cluster.ts';
import type { Errand } from './errand.ts';
import type { Sightings, Submission } from './poller.ts';
import { change } from './progress.ts';
import { isConnectionTrouble } from './shell.ts';
import { accept, finish, launch } from './steps.ts';
import { toCancel } from './stopping.ts';

const AUTHOR = { actor: 'service:slurm-watcher' } as const;
/** So many polls follow a cancellation quickly, since someone may be waiting for it. */
const QUICK_POLLS = 30;

/** What came of a poll. */
export type News = { readonly sightings: Sightings } | { readonly error: unknown };

export interface Stewardship {
  readonly lab: Lab;
  readonly log: Log;
  readonly cluster: Cluster;
  readonly pollSoon: () => void;
}

/**
 * Sees to one replication's jobs, one turn at a time. Each step can be taken twice, here or by another
 * watcher, and comes to the same: so it holds no claim, and a crash needs no recovery.
 */
export class Steward {
  private readonly backOff: BackOff;
  private stopper = new AbortController();
  private turns: Promise<void> | undefined;
  private wanted: { news: News | undefined } | undefined;
  private cancellations = 0;

  constructor(
    private readonly house: Stewardship,
    private state: Replication,
  ) {
    this.backOff = new BackOff(house.cluster.settings.poll_seconds * 1000);
  }

  get submissions(): Submission[] {
    return clusterJobs(this.state).flatMap(({ submission }) => submission ?? []);
  }

  /** Takes in a newer state. While the cluster cannot be used, only a poll or a human starts a turn. */
  update(state: Replication): void {
    const before = this.state;
    if (state.number < before.number) return;
    this.state = state;
    const isCancelled = state.end !== null && before.end === null;
    if (isCancelled) {
      this.stopper.abort();
      this.stopper = new AbortController();
    }
    if (isCancelled || (state.stall?.retried ?? 0) > (before.stall?.retried ?? 0)) {
      this.backOff.hurry();
      this.house.cluster.shell.backOff.hurry();
      this.house.pollSoon();
    }
  }

  /** Has a turn taken, now or after the one under way. */
  nudge(news?: News): void {
    this.wanted = { news: news ?? this.wanted?.news };
    this.turns ??= this.takeTurns();
  }

  async stop(): Promise<void> {
    this.wanted = undefined;
    this.stopper.abort();
    await this.turns;
  }

  private get whereabouts() {
    return { replication: this.state.name, event: this.state.number };
  }

  private async takeTurns(): Promise<void> {
    for (let wanted; (wanted = this.wanted);) {
      this.wanted = undefined;
      const { signal } = this.stopper;
      await this.turn(wanted.news, signal)
        .catch((error: unknown) => (signal.aborted ? undefined : this.stall(error)))
        .catch((error: unknown) =>
          this.house.log.error({ ...this.whereabouts, err: error }, explain(error)),
        );
    }
    this.turns = undefined;
  }

  private async turn(news: News | undefined, signal: AbortSignal): Promise<void> {
    if (news && 'error' in news) return this.stall(news.error);
    if (!news && this.state.stall) return;
    const sightings = news?.sightings ?? (() => undefined);
    // What this steward ran into itself, such as a full quota, is not mended because a poll got through.
    if (this.backOff.failures === 0) await this.recover();
    for (const job of clusterJobs(this.state)) {
      const sighting = job.submission && sightings(job.submission);
      if (sighting && !sighting.hasEnded && change(this.state, job.id, sighting)) {
        await this.decide((now) => change(now, job.id, sighting));
      }
    }
    if (this.backOff.isWaiting) return;
    try {
      await this.cancel(sightings, signal);
      await this.advance(sightings, signal);
    } catch (error) {
      // The shell spares a host that is down. A transfer that breaks though polls get through is another matter.
      if (!signal.aborted && (news ?? !isConnectionTrouble(error))) this.backOff.failed();
      throw error;
    }
    this.backOff.succeeded();
    await this.recover();
  }

  private async advance(sightings: Sightings, signal: AbortSignal): Promise<void> {
    const { lab, cluster } = this.house;
    const secrets = await secretsOf(lab, this.state);
    const errand = (): Errand => ({ lab, cluster, secrets, signal, state: this.state });
    const work = startable(this.state);
    if (work?.kind === 'job') await this.record(await accept(errand(), work.number));

    for (const { id } of clusterJobs(this.state)) {
      const job = clusterJobs(this.state).find((other) => other.id === id);
      const sighting = job?.submission && sightings(job.submission);
      if (job?.submission && sighting?.hasEnded) {
        await this.record(await finish(errand(), job, job.submission, sighting));
      } else if (job && !job.submission) {
        await this.record(await launch(errand(), job));
        if (this.state.end) this.hurry();
      }
    }
  }

  /** Only what a poll has just seen under its name is cancelled, since Slurm reuses ids. */
  private async cancel(sightings: Sightings, signal: AbortSignal): Promise<void> {
    const words = clusterJobs(this.state).flatMap((job) => {
      const [which, { submission }] = [toCancel(this.state, job), job];
      if (!which || !submission || sightings(submission)?.hasEnded !== false) return [];
      return [which, submission.slurm_id ?? '', submission.folder];
    });
    if (words.length > 0) await this.house.cluster.shell.ask('cancel', words, { signal });
    if (this.state.end) this.hurry();
  }

  private hurry(): void {
    if (this.cancellations++ < QUICK_POLLS) this.house.pollSoon();
  }

  private async recover(): Promise<void> {
    if (this.state.stall) await this.record({ type: 'jobs.recovered', data: {} });
  }

  private async stall(error: unknown): Promise<void> {
    const { lab, log } = this.house;
    const [problem, remedy] =
      error instanceof Refusal
        ? [error.message, error.remedy]
        : [`The watcher failed: ${explain(error)}.`, `Its log, in ${lab.home.root}, may say why.`];
    const data = { problem: oneLine(problem, 1000), remedy: oneLine(remedy, 1000) };
    if (data.problem === this.state.stall?.problem) return;
    log.warn({ ...this.whereabouts, err: error }, problem);
    await this.record({ type: 'jobs.stalled', data });
  }

  private async record(decision: Decision | undefined): Promise<void> {
    if (decision) await this.decide(() => decision);
  }

  /** Another watcher may have been first, or the replication may have moved on. */
  private async decide(decisionAt: (now: Replication) => Decision | undefined): Promise<void> {
    const { store } = this.house.lab;
    const { name } = this.state;
    const secrets = await secretsOf(this.house.lab, this.state);
    const scrubbed = (now: Replication) => {
      const decision = decisionAt(now);
      return decision && ({ ...decision, data: secrets.scrubData(decision.data) } as Decision);
    };
    try {
      this.update(await store.change(name, AUTHOR, scrubbed));
    } catch (error) {
      if (!isRefusal(error, 'stale-claim') && !isRefusal(error, 'wrong-state')) throw error;
      this.update(await store.load(name));
    }
  }
}
