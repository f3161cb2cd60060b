import { z } from 'zod';

/** A history that a service keeps failing at. It is tried again by itself, and holds up no other. */
export const SetAside = z.object({
  name: z.string(),
  /** The history's last event when it was last tried. */
  event: z.number(),
  problem: z.string(),
  since: z.iso.datetime(),
});
export type SetAside = z.infer<typeof SetAside>;

/** Something else in the log that a service follows: audits, benchmarks, the catalog or a webhook. */
export const Follower = z.object({
  name: z.string(),
  lag: z.number(),
  /** What keeps it from going on. */
  problem: z.string().nullable(),
});
export type Follower = z.infer<typeof Follower>;

/** How one service in one process stands. */
export const ServiceHealth = z.object({
  service: z.string(),
  /** The one replication that it serves, if not all. */
  only: z.string().optional(),
  /** The events that it has yet to look at, those set aside apart. */
  lag: z.number(),
  /** The first few of `set_aside_count`. */
  set_aside: z.array(SetAside),
  set_aside_count: z.number(),
  /** Of a service that takes work: how much it can do at once, what it does, and what waits for it. */
  work: z
    .object({ capacity: z.number(), running: z.array(z.string()), waiting: z.number() })
    .optional(),
  followers: z.array(Follower).optional(),
  /** The first few replications whose work it leaves alone, because its host lacks a label. */
  unmet: z.array(z.object({ name: z.string(), needs: z.array(z.string()) })).optional(),
});
export type ServiceHealth = z.infer<typeof ServiceHealth>;

/** What a process says of itself in its lease. */
export const ProcessHealth = z.object({
  host: z.string(),
  started: z.iso.datetime(),
  labels: z.array(z.string()),
  /** It takes no new work, and stops when what it has is done. */
  draining: z.boolean(),
  services: z.array(ServiceHealth),
});
export type ProcessHealth = z.infer<typeof ProcessHealth>;

export const MAX_LABELS = 16;

/** Something that a host has, and that a replication's code may need. */
export const Label = z
  .string()
  .trim()
  .toLowerCase()
  .regex(
    /^[a-z0-9][a-z0-9._:-]{0,39}$/,
    'expected up to 40 letters, digits and . _ : -, such as gpu or a100',
  );
