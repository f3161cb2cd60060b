import { hostname } from 'node:os';
import type { Follower, ProcessHealth, ServiceHealth, Settings } from '@replab/contracts';

type Report = () => Partial<ServiceHealth>;

/** What the services in this process are doing, for its lease, its metrics and an orderly end. */
export class Workload {
  isDraining = false;
  private readonly labels: Set<string>;
  private readonly started = new Date().toISOString();
  private readonly reports = new Set<readonly [service: string, report: Report]>();
  private readonly followers: [service: string, standing: () => Follower | undefined][] = [];
  private readonly underWay = new Set<Promise<unknown>>();

  constructor({ sessions, sandbox: { gpus } }: Settings) {
    const hasGpu = gpus === 'all' || (Array.isArray(gpus) ? gpus.length : gpus) > 0;
    this.labels = new Set([...sessions.labels, ...(hasGpu ? ['gpu'] : [])]);
  }

  /** For what is found only once the process runs, such as its sandbox's runtime. */
  label(label: string): void {
    this.labels.add(label);
  }

  /** Those of a replication's needs that this host does not meet. */
  lacks(needs: readonly string[] = []): string[] {
    return needs.filter((label) => !this.labels.has(label));
  }

  /** Adds to what is said of a service, until the function that it gives is called. */
  report(service: string, report: Report): () => void {
    const entry = [service, report] as const;
    this.reports.add(entry);
    return () => this.reports.delete(entry);
  }

  /** Lists a follower under a service, while that is reported and `standing` gives something. */
  follower(service: string, standing: () => Follower | undefined): void {
    this.followers.push([service, standing]);
  }

  /** Has a drain wait for this work, which must not reject. */
  track(work: Promise<unknown>): void {
    this.underWay.add(work);
    void work.finally(() => this.underWay.delete(work));
  }

  get isBusy(): boolean {
    return this.underWay.size > 0;
  }

  async whenIdle(): Promise<void> {
    while (this.isBusy) await Promise.all(this.underWay);
  }

  get health(): ProcessHealth {
    const services = new Map<string, ServiceHealth>();
    for (const [service, report] of this.reports) {
      const known = services.get(service) ?? { service, lag: 0, set_aside: [], set_aside_count: 0 };
      const followers = this.followers.flatMap(
        ([of, standing]) => (of === service && standing()) || [],
      );
      services.set(service, { ...known, ...report(), followers });
    }
    const { started, isDraining: draining } = this;
    return {
      host: hostname(),
      started,
      labels: [...this.labels],
      draining,
      services: [...services.values()],
    };
  }
}
