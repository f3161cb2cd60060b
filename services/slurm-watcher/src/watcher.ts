import { setTimeout as sleep } from 'node:timers/promises';
import { explain, Refusal } from '@replab/contracts';
import type { Lab } from '@replab/host';
import type { Log } from '@replab/host/nest';
import { clusterJobs, startable } from '@replab/replication';
import { Cluster } from './cluster.ts';
import { Poller } from './poller.ts';
import { Steward } from './steward.ts';

const SOON_MS = 500;
/** How long the lab's start may wait to learn what a new cluster offers, for the first brief. */
const FIRST_SURVEY_MS = 5_000;

/** Keeps a steward for each replication that has jobs, and polls the cluster once for them all. */
export class Watcher {
  private readonly cluster: Cluster;
  private readonly poller: Poller;
  private readonly stewards = new Map<string, Steward>();
  private readonly stopper = new AbortController();
  private timer: NodeJS.Timeout | undefined;
  private nextPollAt = Infinity;
  private polling: Promise<void> | undefined;

  constructor(
    private readonly lab: Lab,
    private readonly log: Log,
  ) {
    const { slurm } = lab.settings;
    if (!slurm) {
      const remedy = 'Add one as docs/slurm.md shows. Without it, the auditor runs the jobs.';
      throw new Refusal('bad-settings', 'replab.toml has no [slurm] table.', remedy);
    }
    this.cluster = new Cluster(lab, slurm);
    this.poller = new Poller(this.cluster.shell);
  }

  async start(): Promise<void> {
    const surveyed = this.cluster.survey().catch((error: unknown) => {
      if (!this.stopper.signal.aborted) this.log.warn({ err: error }, explain(error));
    });
    if (await this.lab.bus.liveStates.clusterOffer(this.cluster.name)) return;
    await Promise.race([surveyed, sleep(FIRST_SURVEY_MS, undefined, { ref: false })]);
  }

  async attend(name: string): Promise<void> {
    const state = await this.lab.store.find(name);
    const known = this.stewards.get(name);
    if (!state || (clusterJobs(state).length === 0 && startable(state)?.kind !== 'job')) {
      this.stewards.delete(name);
      return known?.stop();
    }
    if (this.stopper.signal.aborted) return;
    const { lab, log, cluster } = this;
    const pollSoon = () => this.pollIn(SOON_MS);
    const steward = known ?? new Steward({ lab, log, cluster, pollSoon }, state);
    this.stewards.set(name, steward);
    steward.update(state);
    steward.nudge();
    // What happened while no watcher was up is not left for a whole interval.
    if (!known && (state.stall || steward.submissions.length > 0)) pollSoon();
    else this.pollIn(Infinity);
  }

  async stop(): Promise<void> {
    this.stopper.abort();
    clearTimeout(this.timer);
    const stopped = [...this.stewards.values()].map((steward) => steward.stop());
    await Promise.all([...stopped, this.polling, this.cluster.shell.close()]);
  }

  /** Has the next poll come within that time, and at the latest after the usual interval. */
  private pollIn(wantedMs: number): void {
    const now = performance.now();
    const intervalMs = this.cluster.settings.poll_seconds * 1000;
    this.nextPollAt = Math.min(this.nextPollAt, now + wantedMs, now + intervalMs);
    clearTimeout(this.timer);
    if (this.polling || this.stopper.signal.aborted) return;
    this.timer = setTimeout(() => {
      this.nextPollAt = Infinity;
      if (this.stewards.size === 0) return;
      this.polling = this.poll().finally(() => {
        this.polling = undefined;
        this.pollIn(Infinity);
      });
    }, this.nextPollAt - now);
  }

  private async poll(): Promise<void> {
    const { signal } = this.stopper;
    const stewards = [...this.stewards];
    const jobs = stewards.flatMap(([, steward]) => steward.submissions);
    const news = await this.poller.poll(jobs, signal).then(
      (sightings) => ({ sightings }),
      (error: unknown) => ({ error }),
    );
    for (const [name, steward] of stewards) {
      if (!signal.aborted && this.stewards.get(name) === steward) steward.nudge(news);
    }
  }
}
