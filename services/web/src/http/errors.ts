import {
  describeIssues,
  explain,
  formatBytes,
  Refusal,
  type Blame,
  type RefusalCode,
} from '@replab/contracts';
import { silentServer } from '@replab/eventlog';
import { MAX_COMMENT_BYTES } from '@replab/host';
import { ZodError } from 'zod';

const BY_BLAME: Record<Blame, number> = { input: 400, machine: 503, work: 500 };
const BY_CODE: Partial<Record<RefusalCode, number>> = {
  'needs-token': 401,
  'cross-site': 403,
  'not-found': 404,
  'wrong-state': 409,
  'stale-claim': 409,
  'too-large': 413,
  'too-many': 429,
};

/** Told of what is the lab's fault. It gets the route and not the address, which may hold a token. */
export type OnTrouble = (error: unknown, route: string | undefined) => void;

export interface Failure {
  readonly status: number;
  readonly refusal: Refusal;
}

/** Any thrown value as what to tell a reader. A visitor learns nothing of the lab's own trouble. */
export function failureOf(error: unknown, isMember: boolean): Failure {
  if (error instanceof ZodError) return { status: 400, refusal: badRequest(describeIssues(error)) };
  const given = error instanceof Error && 'statusCode' in error ? Number(error.statusCode) : 500;
  const refusal =
    error instanceof Refusal ? error : (silentServer(error) ?? fromFastify(error, given));
  const status = BY_CODE[refusal.code] ?? (given < 500 ? given : BY_BLAME[refusal.blame]);
  if (status < 500 || isMember) return { status, refusal };
  return {
    status,
    refusal: new Refusal(refusal.code, 'The lab cannot show this now.', 'Try again later.'),
  };
}

function fromFastify(error: unknown, status: number): Refusal {
  const message = explain(error).replace(/\.?$/, '.');
  if (status === 413)
    return new Refusal(
      'too-large',
      message,
      `A comment may hold ${formatBytes(MAX_COMMENT_BYTES)}.`,
    );
  return status < 500
    ? badRequest(message)
    : new Refusal('work-failed', message, "The service's log says where this arose.");
}

function badRequest(message: string): Refusal {
  return new Refusal('bad-input', message, 'Correct it. /openapi.json describes each request.');
}
