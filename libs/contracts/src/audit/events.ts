import { z } from 'zod';
import { Digest } from '../blobs.ts';
import type { FactOf } from '../fact-of.ts';
import { AuditVerdict, FailureMode, Problem } from './record.ts';

const Claimed = z.object({ start: z.number().int().positive() });

/** The `data` of each event in a paper's history of audits, by its type without `replab.`. */
export const AUDIT_EVENT_DATA = {
  'audit.requested': z.object({
    /** Where the paper lay on the machine that asked. */
    path: z.string(),
    /** The paper's folder, and its name in that. */
    tree: Digest,
    paper: z.string(),
    /** The manifest's datasets that lie outside the folder, each under its own name. */
    outside: Digest.optional(),
    /** Why the folder could not be read, if it could not. */
    problem: Problem.optional(),
    notes: z.array(z.string()),
    block_seconds: z.number().positive().optional(),
    write_manifest: z.boolean(),
    /** The same for all papers that one command asked for. */
    batch: z.string(),
  }),
  /** Null ends the schedule. */
  'audit.scheduled': z.object({ every_seconds: z.number().positive().nullable() }),
  'audit.started': z.object({
    instance: z.string(),
    reason: z.enum(['request', 'retest', 'schedule']),
  }),
  'audit.interrupted': Claimed.extend({ cause: z.enum(['stopped', 'lost']) }),
  /** It counts only when an auditor has signed it. `record` and `manifest` are blobs. */
  'audit.finished': Claimed.extend({
    verdict: AuditVerdict,
    failure_mode: FailureMode.nullable(),
    record: Digest,
    manifest: Digest.optional(),
  }),
} as const;

export type AuditEventType = keyof typeof AUDIT_EVENT_DATA;
export type AuditData<Type extends AuditEventType> = z.infer<(typeof AUDIT_EVENT_DATA)[Type]>;

export type AuditFact = FactOf<typeof AUDIT_EVENT_DATA>;
