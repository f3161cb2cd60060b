import { z } from 'zod';
import { parseComputeBudget, parseCostBudget, parseTokenBudget } from './budgets.ts';
import { explain, Refusal } from './refusal.ts';
import { parseToml } from './toml.ts';
import { describeIssues } from './validation.ts';

function budget(parse: (typed: string) => number) {
  return z
    .union([z.string(), z.number()], 'expected a number or text')
    .transform((typed, context) => {
      try {
        return parse(String(typed));
      } catch (error) {
        context.addIssue({ code: 'custom', message: explain(error) });
        return z.NEVER;
      }
    });
}

/** A word from a list, in any case. */
const choice = <const Word extends string>(words: readonly Word[], fallback: Word) =>
  z
    .preprocess(
      (typed) => (typeof typed === 'string' ? typed.normalize('NFKC').trim().toLowerCase() : typed),
      z.enum(words),
    )
    .prefault(fallback);

/** A number, with or without quotes around it. */
const numeric = (schema: z.ZodNumber) =>
  z.preprocess(
    (typed) => (typeof typed === 'string' && /^\d+(\.\d+)?$/.test(typed) ? Number(typed) : typed),
    schema,
  );

/** Node's timers overflow at 24 days. */
const minutes = (fallback: number) =>
  numeric(
    z
      .number()
      .positive()
      .max(20 * 24 * 60),
  ).default(fallback);

/** US dollars for a million tokens. */
const Price = z.strictObject({
  input: z.number().nonnegative(),
  output: z.number().nonnegative(),
  cache_write: z.number().nonnegative(),
  cache_read: z.number().nonnegative(),
});
export type Price = z.infer<typeof Price>;

const TABLES = {
  sandbox: z.strictObject({
    runtime: choice(['auto', 'docker', 'podman', 'apptainer', 'bubblewrap'], 'auto'),
    network: choice(['proxy', 'none', 'direct'], 'proxy'),
    image: z.string().min(1).default('replab-session:latest'),
    allow_hosts: z.array(z.string()).default([]),
  }),
  documents: z.strictObject({ pdf: z.boolean().default(true) }),
  sessions: z.strictObject({
    model: z.string().min(1).optional(),
    concurrency: numeric(z.number().int().min(1).max(256)).default(2),
    timeout_minutes: minutes(240),
    idle_minutes: minutes(30),
  }),
  verification: z.strictObject({ timeout_minutes: minutes(120) }),
  jobs: z.strictObject({ timeout_minutes: minutes(24 * 60) }),
  budgets: z.strictObject({
    tokens: budget(parseTokenBudget).default(5_000_000),
    compute: budget(parseComputeBudget).default(50),
    cost: budget(parseCostBudget).optional(),
  }),
  slurm: z.strictObject({
    host: z.string().min(1),
    port: numeric(z.number().int().min(1).max(65535)).default(22),
    user: z.string().optional(),
    identity_file: z.string().default('~/.ssh/id_ed25519'),
    known_hosts: z.string().default('~/.ssh/known_hosts'),
    workdir: z.string().default('replab'),
    poll_seconds: numeric(z.number().positive()).default(60),
  }),
};

const Settings = z.strictObject({
  sandbox: TABLES.sandbox.prefault({}),
  documents: TABLES.documents.prefault({}),
  sessions: TABLES.sessions.prefault({}),
  verification: TABLES.verification.prefault({}),
  jobs: TABLES.jobs.prefault({}),
  budgets: TABLES.budgets.prefault({}),
  /** By model name, or the start of one. */
  prices: z.record(z.string(), Price).default({}),
  slurm: TABLES.slurm.optional(),
});
export type Settings = z.infer<typeof Settings>;

const KNOWN_KEYS = [Settings, Price, ...Object.values(TABLES)].flatMap((table) =>
  Object.keys(table.shape),
);

/** Reads `replab.toml`. An empty file gives the defaults. */
export function parseSettings(
  bytes: Uint8Array = new Uint8Array(),
  file = 'replab.toml',
): Settings {
  const parsed = Settings.safeParse(parseToml(bytes, file, 'bad-settings'));
  if (parsed.success) return parsed.data;
  throw new Refusal(
    'bad-settings',
    `${file} has a setting that replab cannot use. ${describeIssues(parsed.error, KNOWN_KEYS)}`,
    'Correct or remove it; docs/settings.md lists every setting.',
  );
}
