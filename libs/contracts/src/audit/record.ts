import { z } from 'zod';
import { Digest } from '../blobs.ts';
import { Verdict } from '../claims.ts';
import { Language } from './paper.ts';

const Seconds = z.number().nonnegative();
const Line = z.number().int().positive();

export const AuditVerdict = z.enum([
  'full',
  'partial',
  'hard-failure',
  'manifest-error',
  'inconclusive',
  'no-code',
]);
export type AuditVerdict = z.infer<typeof AuditVerdict>;

export const FailureMode = z.enum([
  ...(['unreadable-paper', 'malformed-manifest'] as const),
  ...([
    'interpreter-unavailable',
    'package-unavailable',
    'dependency-conflict',
    'build-failure',
  ] as const),
  ...(['data-missing', 'data-altered'] as const),
  ...([
    'missing-package',
    'missing-file',
    'needs-network',
    'needs-input',
    'syntax-error',
    'runtime-error',
  ] as const),
  ...(['timeout', 'out-of-memory'] as const),
  ...(['output-missing', 'output-mismatch', 'nondeterministic', 'claim-mismatch'] as const),
  // The lab's own.
  ...(['fetch-failure', 'lab-fault'] as const),
]);
export type FailureMode = z.infer<typeof FailureMode>;

/** What went wrong, where, and what to do. */
export const Problem = z.object({
  mode: FailureMode,
  message: z.string(),
  remedy: z.string(),
  file: z.string().optional().describe("From the paper's folder. Without it, the paper."),
  line: Line.optional(),
  excerpt: z.string().optional().describe('The text of that line, or the end of a log.'),
});
export type Problem = z.infer<typeof Problem>;

/** Thrown by a stage that cannot go on. */
export class AuditFailure extends Error {
  override readonly name = 'AuditFailure';

  constructor(readonly problem: Problem) {
    super(problem.message);
  }
}

export const Installed = z.object({
  from: z.enum(['runtime', 'pypi', 'cran', 'npm', 'conda']),
  name: z.string().describe('For a runtime: python, r, node or bash.'),
  version: z.string(),
});
export type Installed = z.infer<typeof Installed>;

export const UsedDataset = z.object({
  name: z.string(),
  uri: z.string(),
  sha256: Digest,
  bytes: z.number(),
});
export type UsedDataset = z.infer<typeof UsedDataset>;

const BlockStatus = z.enum(['ok', 'failed', 'timeout', 'skipped']);

export const BlockResult = z.object({
  line: Line,
  cell: Line.optional(),
  language: Language,
  name: z.string().nullable(),
  status: BlockStatus,
  stdout_sha256: Digest.nullable().describe('Of all that it printed. Null if it was not run.'),
  stderr_sha256: Digest.nullable(),
  seconds: Seconds,
  stdout_tail: z.string(),
  stderr_tail: z.string(),
  problem: Problem.optional(),
});
export type BlockResult = z.infer<typeof BlockResult>;

const Prefixed = z.string().regex(/^sha256:[0-9a-f]{64}$/);

export const OutputResult = z.object({
  name: z.string(),
  expected: Prefixed,
  actual: Prefixed.nullable(),
  match: z.boolean(),
  second: Prefixed.nullable().optional().describe('What a second run gave, after a mismatch.'),
});
export type OutputResult = z.infer<typeof OutputResult>;

const Stage = z.object({ status: z.enum(['ok', 'failed', 'skipped']), seconds: Seconds });

export const Change = z.object({
  kind: z.enum(['package', 'dataset', 'image', 'files']),
  name: z.string(),
  from: z.string().nullable(),
  to: z.string().nullable(),
});
export type Change = z.infer<typeof Change>;

/** One run of one paper's audit. */
export const AuditRecord = z.object({
  schema_version: z.literal(1),
  audit: z.string().describe("The name of the paper's history in the log."),
  paper: z.string(),
  title: z.string().nullable(),
  tags: z.array(z.string()),
  time: z.iso.datetime(),
  seconds: Seconds,
  verdict: AuditVerdict,
  failure_mode: FailureMode.nullable(),
  problem: Problem.nullable(),
  manifest: z.enum(['declared', 'inferred', 'malformed']),
  stages: z.object({ ingest: Stage, resolve: Stage, execute: Stage, report: Stage }),
  blocks: z.array(BlockResult),
  outputs: z.array(OutputResult),
  claims: z.array(
    z.object({
      id: z.string(),
      statement: z.string(),
      expected: z.string(),
      measured: z.union([z.number(), z.boolean()]).nullable(),
      verdict: Verdict,
      reason: z.string(),
    }),
  ),
  environment: z.object({
    runtime: z.string(),
    image: z.string().nullable(),
    installed: z.array(Installed),
  }),
  datasets: z.array(UsedDataset),
  notes: z.array(z.string()),
  changed: z
    .object({ verdict: AuditVerdict, time: z.iso.datetime(), changes: z.array(Change) })
    .nullable()
    .describe('The last conclusive verdict, if this one differs, and what has changed since.'),
});
export type AuditRecord = z.infer<typeof AuditRecord>;
