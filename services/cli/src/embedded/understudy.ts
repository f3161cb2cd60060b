import { setTimeout } from 'node:timers/promises';
import { oneLine, Refusal } from '@replab/contracts';
import { coversCast, Secrets, SLURM_WATCHER } from '@replab/host';
import { startService, type Hosting, type Service } from '@replab/host/nest';
import { cast, clusterJobs, type Replication } from '@replab/replication';
import { checkAgent } from '@replab/session-runner';
import { auditor, runner, servicesOf } from './services.ts';

const LOOK_EVERY_MS = 2_000;

/**
 * Hosts, for one replication, each service that no living process offers. So `run` does all the
 * work on a laptop, only watches in a lab that is up, and steps in when that lab goes down.
 */
export class Understudy {
  private readonly stops = new Map<Service, () => Promise<void>>();
  private readonly services: readonly Service[];

  constructor(
    private readonly hosting: Hosting & { readonly only: string },
    private readonly replication: Replication,
  ) {
    // One that has ended can only have jobs left to stop, which takes no key and no sandbox.
    const idle = replication.end ? [runner, auditor] : [];
    this.services = servicesOf(hosting.lab).filter((service) => !idle.includes(service));
  }

  /** Whether no service is missing. Refuses if the runner is, and this machine could not be one. */
  async check(warn: (warning: string) => void): Promise<boolean> {
    const { lab } = this.hosting;
    await this.checkWatcher();
    const missing = await this.missing();
    if (missing.includes(runner) || missing.includes(auditor)) await this.checkLabels();
    if (missing.includes(runner)) {
      this.checkAgents();
      new Secrets(this.replication.secrets ?? [], lab.env).grant();
      const loose = (await lab.sandbox()).limits.filter(({ enforced }) => !enforced);
      const names = loose.map(({ name }) => name).join(' and ');
      if (names)
        warn(`This machine cannot limit a sandbox's ${names}. \`replab doctor\` says why.`);
    }
    return missing.length === 0;
  }

  /** Covers for the missing while `work` runs. `work` is told to end if covering fails. */
  async during(work: (failed: AbortSignal) => Promise<void>): Promise<void> {
    const over = new AbortController();
    try {
      await this.cover();
      const ended = await Promise.allSettled(
        [work(over.signal), this.keepCovering(over.signal)].map((part) =>
          part.finally(() => over.abort()),
        ),
      );
      for (const part of ended) if (part.status === 'rejected') throw part.reason;
    } finally {
      for (const stop of [...this.stops.values()].reverse()) await stop();
    }
  }

  private async keepCovering(signal: AbortSignal): Promise<void> {
    while (await setTimeout(LOOK_EVERY_MS, true, { signal }).catch(() => false)) await this.cover();
  }

  private async cover(): Promise<void> {
    if (this.stops.size === this.services.length) return;
    for (const service of await this.missing()) {
      if (service === runner) this.checkAgents();
      this.stops.set(service, await startService(service, this.hosting));
    }
  }

  private async checkWatcher(): Promise<void> {
    const { lab, only } = this.hosting;
    if (lab.settings.slurm || clusterJobs(this.replication).length === 0) return;
    if ((await lab.presence.offeredFor(only)).has(SLURM_WATCHER)) return;
    throw new Refusal(
      'bad-settings',
      `${only} has jobs on a cluster, and replab.toml has no [slurm] table to reach it with.`,
      `Put the table back until they have ended, and then \`replab run ${only}\`.`,
    );
  }

  private async checkLabels(): Promise<void> {
    const { lab, only } = this.hosting;
    const { needs } = this.replication;
    if (!needs) return;
    // Its runtime is one of a host's labels.
    await lab.sandbox();
    const lacking = lab.workload.lacks(needs);
    if (lacking.length === 0) return;
    throw new Refusal(
      'machine-lacks',
      `${only} needs a host with ${oneLine(needs.join(' and '))}. This one lacks ${oneLine(lacking.join(' and '))}, and no such host has a session-runner and an auditor up.`,
      'Start them on such a host, or set `labels` under [sessions] in replab.toml; `gpus` under [sandbox] gives "gpu".',
    );
  }

  private checkAgents(): void {
    for (const agent of cast(this.replication)) checkAgent(this.hosting.lab, agent);
  }

  private async missing(): Promise<Service[]> {
    const { lab, only } = this.hosting;
    const offered = await lab.presence.offeredFor(only);
    const { needs } = this.replication;
    const able = needs ? await lab.presence.offeredFor(only, needs) : offered;
    const isCovered = (service: Service) => {
      if (service === runner) return coversCast(this.replication, offered, able);
      return (service.offers?.(lab) ?? [service.name]).every((what) =>
        (service === auditor ? able : offered).has(what),
      );
    };
    return this.services.filter((service) => !this.stops.has(service) && !isCovered(service));
  }
}
