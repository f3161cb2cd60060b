import { z } from 'zod';

/** A number as the claims file gave it: a string as the paper prints it, or a bare number. */
const Printed = z.union([z.string(), z.number()]);

/** One claim as the log records it: valid, with its defaults filled in. */
export const Claim = z.object({
  id: z.string(),
  statement: z.string(),
  source: z.string(),
  expected: z.union([Printed, z.boolean()]).optional(),
  at_least: Printed.optional(),
  at_most: Printed.optional(),
  tolerance: z.object({ abs: z.number().optional(), rel: z.number().optional() }).optional(),
  unit: z.literal('fraction').optional(),
  headline: z.boolean(),
  seeds: z.number().int().positive(),
  evidence: z.enum(['rerun', 'cluster', 'jobs']),
  output: z.string(),
  key: z.string(),
  inputs: z.array(z.string()),
});
export type Claim = z.infer<typeof Claim>;

export const Verdict = z.enum([
  'replicated',
  'not-replicated',
  'inconclusive',
  'unsupported',
  'not-run',
]);
export type Verdict = z.infer<typeof Verdict>;

export const Result = z.enum([
  'replicated',
  'partially-replicated',
  'not-replicated',
  'inconclusive',
]);
export type Result = z.infer<typeof Result>;

/** What the lab measured for one claim. */
export const Measurement = z.object({
  claim: z.string(),
  verdict: Verdict,
  /** The value in the claim's output, or the mean over seeds; null when there is none. */
  measured: z.union([z.number(), z.boolean()]).nullable(),
  /** The mean's 95% t-interval, when there are several seeds. */
  interval: z.tuple([z.number(), z.number()]).optional(),
  /** One sentence that says why the verdict follows. */
  reason: z.string(),
});
export type Measurement = z.infer<typeof Measurement>;
