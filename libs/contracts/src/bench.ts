import { z } from 'zod';
import { Digest } from './blobs.ts';
import { Usage } from './budgets.ts';
import { Agent, Contact, InterruptionCause } from './events.ts';
import type { FactOf } from './fact-of.ts';

/** How much of a capsule the agent is given. */
export const BenchLevel = z.enum(['easy', 'medium', 'hard']);
export type BenchLevel = z.infer<typeof BenchLevel>;

/** Why an attempt at a task is over. */
export const BenchEnding = z.enum([
  /** The agent ended by itself, well or not. */
  'exited',
  'time',
  'tokens',
  'cost',
  'memory',
  /** The capsule could not be found or unpacked, so no agent ran. */
  'no-capsule',
  /** The capsule's own image could not be built or loaded, so no agent ran. */
  'no-environment',
  /** The lab failed at it again and again. */
  'fault',
]);
export type BenchEnding = z.infer<typeof BenchEnding>;

const Place = z.number().int().positive();
const Claimed = z.object({ start: Place });

/** The `data` of each event in a benchmark run's history, by its type without `replab.`. */
export const BENCH_EVENT_DATA = {
  'bench.requested': z.object({
    /** The task file as it was given, answers and all, and its name. */
    tasks: Digest,
    source: z.string(),
    /** The ids of the tasks that the filters left, in the file's order. */
    selected: z.array(z.string()),
    /** A folder's absolute path, or a base URL with no password in it. */
    capsules: z.string(),
    level: BenchLevel,
    agent: Agent,
    model: z.string().nullable(),
    repeat: Place,
    parallel: Place,
    /** For each attempt. */
    limits: z.object({
      minutes: z.number().positive(),
      tokens: z.number().int().nonnegative(),
      cost_usd: z.number().nonnegative().nullable(),
    }),
    every_seconds: z.number().positive().nullable(),
    /** For a scheduled run: the first of its series, and its own place in that. */
    series: z.object({ first: z.string(), round: Place }).optional(),
  }),
  'bench.started': z.object({
    task: z.string(),
    /** From 1 to the request's `repeat`. */
    attempt: Place,
    instance: z.string(),
    agent_version: z.string(),
    prompts: Digest,
  }),
  'bench.metered': Claimed.extend({ usage: Usage }),
  'bench.interrupted': Claimed.extend({
    cause: InterruptionCause.exclude(['budget']),
    detail: z.string(),
    transcript: Digest.optional(),
  }),
  'bench.finished': Claimed.extend({
    ending: BenchEnding,
    /** What went wrong, in words. Empty if nothing did. */
    detail: z.string(),
    /** How long the agent ran. */
    seconds: z.number().nonnegative(),
    /** The blob of report.json, or why there is none. */
    report: Digest.optional(),
    no_report: z.string().optional(),
    /** The files under results/ that it made or changed, by their paths within that folder. It is a blob: a JSON list. */
    made: Digest.optional(),
    /** The last line of its transcript that tells of a failure to install or to run. */
    last_error: z.object({ stage: z.enum(['install', 'run']), line: z.string() }).optional(),
    transcript: Digest.optional(),
    /** The SHA-256 of the capsule's archive, or of its folder's file list. It is no blob's. */
    capsule: Digest.optional(),
    sandbox: z.object({ runtime: z.string(), image: z.string().nullable() }).optional(),
    hosts: z.array(Contact).optional(),
  }),
  /** A run that was halted by a refused key goes on. */
  'bench.resumed': z.object({}),
  'bench.cancelled': z.object({}),
  /** Null ends the schedule. */
  'bench.scheduled': z.object({ every_seconds: z.number().positive().nullable() }),
  /** The schedule has passed to the next run of the series. */
  'bench.repeated': z.object({ next: z.string() }),
} as const;

export type BenchEventType = keyof typeof BENCH_EVENT_DATA;
export type BenchData<Type extends BenchEventType> = z.infer<(typeof BENCH_EVENT_DATA)[Type]>;

export type BenchFact = FactOf<typeof BENCH_EVENT_DATA>;
