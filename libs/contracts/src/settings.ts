import { z } from 'zod';
import { parseComputeBudget, parseCostBudget, parseTokenBudget } from './budgets.ts';
import { Label, MAX_LABELS } from './health.ts';
import { safeParse } from './parse.ts';
import { Refusal } from './refusal.ts';
import { amount, choice, minutes, numeric } from './settings/fields.ts';
import { GitHubSettings } from './settings/github.ts';
import { MIRROR_NAMES, NETWORK_SETTINGS } from './settings/network.ts';
import { RUNTIME_SETTINGS } from './settings/runtime.ts';
import { SlurmSettings } from './settings/slurm.ts';
import { WebSettings } from './settings/web.ts';
import { WebhookFields, Webhooks } from './settings/webhooks.ts';
import { parseToml } from './toml.ts';
import { describeIssues } from './validation.ts';

/** US dollars for a million tokens. */
const Rates = z.strictObject({
  input: numeric(z.number().nonnegative()),
  output: numeric(z.number().nonnegative()),
  cache_write: numeric(z.number().nonnegative()).optional(),
  cache_read: numeric(z.number().nonnegative()).optional(),
});
const Price = Rates.transform(({ input, output, cache_write = input, cache_read = input }) => ({
  input,
  output,
  cache_write,
  cache_read,
}));
export type Price = z.infer<typeof Price>;

const RoleSettings = z.strictObject({
  agent: choice(['claude-code', 'codex'], 'claude-code').unwrap().optional(),
  model: z.string().min(1).optional(),
});

export const MAX_BLOCK_SECONDS = 86_400;

const TABLES = {
  sandbox: z.strictObject({ ...RUNTIME_SETTINGS, ...NETWORK_SETTINGS }),
  roles: z.strictObject({
    advisor: RoleSettings.prefault({}),
    ra: RoleSettings.prefault({}),
    reviewer: RoleSettings.prefault({}),
  }),
  documents: z.strictObject({ pdf: z.boolean().default(true) }),
  sessions: z.strictObject({
    model: z.string().min(1).optional(),
    concurrency: numeric(z.number().int().min(1).max(256)).default(2),
    timeout_minutes: minutes(240),
    idle_minutes: minutes(30),
    /** A program of the user's may rightly work in silence, so it has no such limit unless given one. */
    command_idle_minutes: minutes(30).unwrap().optional(),
    retry_minutes: numeric(z.number().min(0).max(4)).default(4),
    shared_scratch: z.boolean().default(true),
    labels: z.array(Label).max(MAX_LABELS).default([]),
    drain_minutes: numeric(
      z
        .number()
        .min(0)
        .max(20 * 24 * 60),
    ).default(30),
  }),
  verification: z.strictObject({ timeout_minutes: minutes(120) }),
  jobs: z.strictObject({ timeout_minutes: minutes(24 * 60) }),
  audit: z.strictObject({
    concurrency: numeric(z.number().int().min(1).max(256)).optional(),
    block_seconds: numeric(z.number().positive().max(MAX_BLOCK_SECONDS)).default(300),
    resolve_minutes: minutes(30),
    /** Whether a manifest's `network = true` is granted. */
    allow_network: z.boolean().default(true),
    /** By a dataset's scheme, such as `clawrxiv`: the address that stands for "SCHEME://". */
    schemes: z.record(z.string(), z.url({ protocol: /^https?$/ })).default({}),
  }),
  bench: z.strictObject({
    /** Where capsules are, as CAPSULE_ID.tar.gz, when no --capsules is given. */
    capsules_url: z.url({ protocol: /^https?$/ }).optional(),
    /** For fetching a capsule, and again for building its image. */
    prepare_minutes: minutes(60),
  }),
  budgets: z.strictObject({
    tokens: amount(parseTokenBudget).default(5_000_000),
    compute: amount(parseComputeBudget).default(50),
    cost: amount(parseCostBudget).optional(),
  }),
  web: WebSettings,
  github: GitHubSettings,
  slurm: SlurmSettings,
};

const Settings = z.strictObject({
  /** The Postgres server that holds the catalog. REPLAB_DATABASE_URL outranks it. */
  database_url: z.string().optional(),
  sandbox: TABLES.sandbox.prefault({}),
  documents: TABLES.documents.prefault({}),
  sessions: TABLES.sessions.prefault({}),
  roles: TABLES.roles.prefault({}),
  verification: TABLES.verification.prefault({}),
  jobs: TABLES.jobs.prefault({}),
  audit: TABLES.audit.prefault({}),
  bench: TABLES.bench.prefault({}),
  web: TABLES.web.prefault({}),
  github: TABLES.github.prefault({}),
  webhooks: Webhooks.default([]),
  budgets: TABLES.budgets.prefault({}),
  /** By model name, or the start of one. */
  prices: z.record(z.string(), Price).default({}),
  slurm: TABLES.slurm.optional(),
});
export type Settings = z.infer<typeof Settings>;

const KNOWN_KEYS = [Settings, Rates, RoleSettings, WebhookFields, ...Object.values(TABLES)]
  .flatMap((table) => Object.keys(table.shape))
  .concat(MIRROR_NAMES);

/** Reads `replab.toml`. An empty file gives the defaults. */
export function parseSettings(
  bytes: Uint8Array = new Uint8Array(),
  file = 'replab.toml',
): Settings {
  const parsed = safeParse(Settings, parseToml(bytes, file, 'bad-settings'));
  if (parsed.success) return parsed.data;
  throw new Refusal(
    'bad-settings',
    `${file} has a setting that replab cannot use. ${describeIssues(parsed.error, KNOWN_KEYS)}`,
    'Correct or remove it; docs/settings.md lists every setting.',
  );
}
