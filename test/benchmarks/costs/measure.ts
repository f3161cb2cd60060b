import { execFile } from 'node:child_process';
import { promisify } from 'node:util';

export const run = promisify(execFile);

export interface Finding {
  readonly work: string;
  /** Each figure by what it is of, the lab's first. */
  readonly figures: Record<string, number>;
  readonly unit: string;
  readonly checks: readonly Check[];
}

interface Check {
  readonly what: string;
  readonly value: number;
  readonly bound: 'at most' | 'at least' | 'under';
  readonly target: number;
  readonly met: boolean;
}

export function check(what: string, value: number, bound: Check['bound'], target: number): Check {
  const met = { 'at most': value <= target, 'at least': value >= target, under: value < target };
  return { what, value, bound, target, met: met[bound] };
}

export async function secondsOf(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

export function median(values: readonly number[]): number {
  return values.toSorted((one, other) => one - other)[Math.floor(values.length / 2)];
}

/** The median of each trial. They take turns, so that a slow minute of the machine falls on all. */
export async function inTurns<Name extends string>(
  rounds: number,
  trials: Record<Name, () => Promise<number>>,
) {
  const samples = Object.entries<() => Promise<number>>(trials).map(([name, trial]) => ({
    name,
    trial,
    values: [],
  }));
  for (let round = 0; round < rounds; round++) {
    for (const { trial, values } of samples) values.push(await trial());
  }
  return Object.fromEntries(samples.map(({ name, values }) => [name, median(values)])) as Record<
    Name,
    number
  >;
}

/** A benchmark that did less than it says must not give a figure. */
export function insist(what: string, found: unknown, wanted: unknown): void {
  if (found !== wanted) throw new Error(`${what}: ${found}, and not ${wanted}.`);
}
