import type { JetStreamManager } from '@nats-io/jetstream';
import type { KV } from '@nats-io/kv';
import { ProcessHealth } from '@replab/contracts';
import { z } from 'zod';
import { keysIn } from './bucket-keys.ts';

export const LEASE_BUCKET = 'replab-leases';
export const LEASE_TTL_MS = 30_000;
export const LEASE_RENEWAL_MS = 5_000;
const KEY_PATTERN = /^[-/=\w]+(\.[-/=\w]+)*$/;

/** Something that a process can do, for every replication or for `only` one. */
const Offer = z.object({ what: z.string(), only: z.string().optional() });
export type Offer = z.infer<typeof Offer>;

const Lease = z.object({
  instance: z.string(),
  offers: z.array(Offer),
  /** Absent from the lease of an older release, and dropped from one that cannot be understood. */
  health: ProcessHealth.optional().catch(undefined),
});
export type Lease = z.infer<typeof Lease>;

/** Which processes are alive, and what each offers. A lease that is not renewed vanishes. */
export class Leases {
  constructor(
    private readonly bucket: KV,
    private readonly manager: JetStreamManager,
  ) {}

  async renew(lease: Lease): Promise<void> {
    await this.bucket.put(lease.instance, JSON.stringify(lease));
  }

  async release(instance: string): Promise<void> {
    await this.bucket.delete(instance);
  }

  async find(instance: string): Promise<Lease | undefined> {
    // The name comes from the log, and one that no bucket would take must not stall a recovery.
    if (!KEY_PATTERN.test(instance)) return undefined;
    const entry = await this.bucket.get(instance);
    return entry?.operation === 'PUT' ? Lease.parse(entry.json()) : undefined;
  }

  async all(): Promise<Lease[]> {
    const instances = await keysIn(this.manager, LEASE_BUCKET);
    const leases = await Promise.all(instances.map((instance) => this.find(instance)));
    return leases.filter((lease) => lease !== undefined);
  }
}
