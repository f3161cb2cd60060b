import { Role, type Agent, type SetAside } from '@replab/contracts';
import {
  LEASE_RENEWAL_MS,
  LEASE_TTL_MS,
  type Lease,
  type Leases,
  type Offer,
} from '@replab/eventlog';
import { agentFor, type Replication } from '@replab/replication';
import { INSTANCE, isSuspended, sighting } from './instance.ts';
import type { Workload } from './workload.ts';

/** The watcher's name, and what its lease offers. While one lives, jobs are the cluster's. */
export const SLURM_WATCHER = 'slurm-watcher';

/** How a runner's lease says that it can run agents of a kind. */
export function driverOffer(driver: Agent['driver']): string {
  return `session-runner:${driver}`;
}

/** Whether runners offer each role's agent. The Assistant's must be among what the `able` offer. */
export function coversCast(
  state: Replication,
  offered: ReadonlySet<string>,
  able: ReadonlySet<string>,
): boolean {
  return Role.options.every((role) =>
    (role === 'ra' ? able : offered).has(driverOffer(agentFor(state, role).driver)),
  );
}

export interface Trouble extends SetAside {
  readonly service: string;
}

/** Tells the lab that this process lives and what it can do, and asks the same of others. */
export class Presence {
  private readonly offers: Offer[] = [];
  private renewal: NodeJS.Timeout | undefined;
  private hasLeft = false;

  constructor(
    private readonly leases: Leases,
    private readonly workload: Workload,
    /** The instance that is not among the others. To a caller, this process is one of them. */
    private readonly own: string | undefined,
  ) {}

  async offer(...offers: Offer[]): Promise<void> {
    this.offers.push(...offers);
    await this.renew();
    // A renewal that fails is made up for by the next: a lease outlasts several.
    this.renewal ??= setInterval(() => void this.renew().catch(() => undefined), LEASE_RENEWAL_MS);
  }

  async leave(): Promise<void> {
    this.hasLeft = true;
    if (!this.renewal) return;
    clearInterval(this.renewal);
    // With no connection, the lease runs out by itself.
    await this.leases.release(INSTANCE).catch(() => undefined);
  }

  async isAlive(instance: string): Promise<boolean> {
    const seen = sighting(instance);
    return seen === 'elsewhere' ? Boolean(await this.leases.find(instance)) : seen === 'alive';
  }

  /**
   * Clears up after the dead now, and again when a lease that is left from before has run out. After
   * a quick restart of a machine or a container, only that shows that the last process has gone.
   */
  async clearUp(afterTheDead: () => Promise<void>): Promise<void> {
    const later = () => {
      const again = () => void (this.hasLeft || afterTheDead().catch(later));
      setTimeout(again, LEASE_TTL_MS + LEASE_RENEWAL_MS).unref();
    };
    await afterTheDead();
    later();
  }

  /** The leases of the other living processes. */
  async others(): Promise<Lease[]> {
    const leases = await this.leases.all();
    return leases.filter(
      ({ instance }) =>
        instance !== this.own && sighting(instance) !== 'dead' && !isSuspended(instance),
    );
  }

  /** What they offer to do for one replication. With `needs`, only those that have these labels count. */
  async offeredFor(name: string, needs: readonly string[] = []): Promise<Set<string>> {
    const offers = (await this.others())
      .filter(({ health }) => needs.every((label) => health?.labels.includes(label)))
      .flatMap((lease) => lease.offers);
    return new Set(offers.filter(({ only = name }) => only === name).map(({ what }) => what));
  }

  /** Where their services have set a replication aside. */
  async troubleWith(name: string): Promise<Trouble[]> {
    const services = (await this.others()).flatMap(({ health }) => health?.services ?? []);
    return services.flatMap(({ service, set_aside }) =>
      set_aside.filter((one) => one.name === name).map((one) => ({ ...one, service })),
    );
  }

  /** A process that drains is alive, and offers nothing. */
  renew(): Promise<void> {
    const { health } = this.workload;
    return this.leases.renew({
      instance: INSTANCE,
      offers: health.draining ? [] : this.offers,
      health,
    });
  }
}
