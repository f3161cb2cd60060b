import { availableParallelism, release, totalmem } from 'node:os';
import { formatBytes, formatCount, plural, type Settings } from '@replab/contracts';
import type { Limit } from '../sandbox.ts';
import type { Gpu } from './gpus.ts';

export const RESOURCES = ['memory', 'cpus', 'processes'] as const;
export type Resource = (typeof RESOURCES)[number];

/** Bytes, processors and processes. Null is no limit. */
export type Limits = Readonly<Record<Resource, number | null>>;

/** The kernel's names for them. */
export const CONTROLLERS = { memory: 'memory', cpus: 'cpu', processes: 'pids' };
/** A share of the processors is so many microseconds in each period of this many. */
export const CPU_PERIOD = 100_000;

/** How a runtime holds each limit on this machine, and the remedy for those that it cannot. */
export interface Enforcement {
  readonly how: Partial<Record<Resource | 'gpus', string>>;
  readonly remedy: string;
}

export function resolveLimits({ memory, cpus, processes }: Settings['sandbox']): Limits {
  // A lab in a cluster's job or in a container has less than the whole machine.
  const machine = Math.min(totalmem(), process.constrainedMemory() || Infinity);
  return {
    memory: memory === undefined ? Math.floor((machine * 0.75) / 2 ** 20) * 2 ** 20 : memory,
    cpus: cpus && Math.min(cpus, availableParallelism()),
    processes,
  };
}

/** The limits on those resources, and none on the others. */
export function only(limits: Limits, resources: readonly Resource[]): Limits {
  const kept = (resource: Resource) => (resources.includes(resource) ? limits[resource] : null);
  return { memory: kept('memory'), cpus: kept('cpus'), processes: kept('processes') };
}

/** `how`, for each resource that has a limit. */
export function heldBy(how: string, limits: Limits): Enforcement['how'] {
  return Object.fromEntries(RESOURCES.filter((name) => limits[name]).map((name) => [name, how]));
}

export const BY_RLIMIT = 'an rlimit';

/** An rlimit never binds root, and before Linux 5.14 it counts a user's processes everywhere. */
export function rlimitCountsSandbox(): boolean {
  const [major = 0, minor = 0] = release().split('.', 2).map(parseFloat);
  return process.getuid?.() !== 0 && (major > 5 || (major === 5 && minor >= 14));
}

/** Whether a cgroup's `memory.events` or `memory.oom_control` tells of a kill. */
export function tellsOfKill(counters: string): boolean {
  return /^oom_kill [1-9]/m.test(counters);
}

export function describeLimits(
  { memory, cpus, processes }: Limits,
  gpus: readonly Gpu[],
  { how, remedy }: Enforcement,
): Limit[] {
  const describe = (name: Resource | 'gpus', value: string | null, otherwise = remedy): Limit => {
    if (!value) return { name, value: 'no limit', enforced: true, how: 'nothing to enforce' };
    const means = how[name];
    return means
      ? { name, value, enforced: true, how: means }
      : { name, value, enforced: false, remedy: otherwise };
  };
  const devices = `${plural(gpus.length, 'GPU')} (${gpus.map(({ index }) => index).join(', ')})`;
  return [
    describe('memory', memory ? formatBytes(memory) : null),
    describe('cpus', cpus ? plural(cpus, 'processor') : null),
    describe('processes', processes ? `${formatCount(processes)} at once` : null),
    { name: 'time', value: "each run's deadline", enforced: true, how: 'the lab' },
    gpus.length === 0
      ? { name: 'gpus', value: 'none', enforced: true, how: 'no device is shown' }
      : describe('gpus', devices, OTHER_GPUS_SHOW),
  ];
}

const OTHER_GPUS_SHOW =
  'A program can ignore CUDA_VISIBLE_DEVICES and use the other GPUs. Run the lab in a job that has only these, or use another runtime.';
