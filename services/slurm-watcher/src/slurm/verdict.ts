import { parseNotedRuns } from './noted-runs.ts';
import { parseAccounts, parseQueue, parseSubmitted } from './rows.ts';

/** What came of the latest try at submitting a job. */
export type Verdict =
  /** The id is null on the login node. */
  | { readonly kind: 'submitted'; readonly id: string | null }
  /** Slurm will not have this job. */
  | { readonly kind: 'rejected'; readonly said: string }
  /** There is no job, through no fault of its own, and another try may be made. */
  | { readonly kind: 'failed'; readonly said: string; readonly attempt: number }
  | { readonly kind: 'withdrawn' | 'uncertain' };

/** The request did not reach the controller, or it was turned away for now. */
const PASSING =
  /connect failure|partition not available|temporarily unavailable|munge|authentication error|backup controller|sbatch\W*: (no such file|command not found)/i;
/** The request may have been taken, and its reply lost. */
const DOUBTFUL =
  /timed out|zero bytes|unable to contact|connection (reset|refused)|unexpected message/i;

/** How long a request may stay on its way once sbatch has ended, and how long sbatch is given. */
const SETTLING_SECONDS = 30;
const SBATCH_SECONDS = 120;

/** Reads the sections of remote/submit.sh. */
export function judge(reply: ReadonlyMap<string, string>, name: string): Verdict {
  const [stdout = '', stderr = ''] = [reply.get('stdout'), reply.get('stderr')];
  const [attempt = 1, age = 0] = reply.get('try')?.split(' ').map(Number) ?? [];
  const [how, status] = reply.get('status')?.split(' ') ?? [];
  if (how === 'login-node') return { kind: 'submitted', id: null };

  const rows = [
    ...parseQueue(reply.get('queue') ?? ''),
    ...parseAccounts(reply.get('accounts') ?? ''),
  ];
  const id =
    (status === '0' ? parseSubmitted(stdout) : undefined) ??
    rows.find((row) => row.name === name)?.id ??
    parseNotedRuns(reply.get('runs') ?? '')[0]?.id;
  if (id !== undefined) return { kind: 'submitted', id: id === '0' ? null : id };
  if (how === 'withdraw') return { kind: 'withdrawn' };

  const said = stderr.trim() || stdout.trim() || 'sbatch gave no answer';
  const hasRefused = Number(status) > 0 && Number(status) < 124;
  // With nothing of the user's in the queue, it is this array alone that is too large.
  const isQueueFull = /(Max|Grp)Submit/i.test(said) && reply.get('queued') !== '0';
  if (status !== undefined && (PASSING.test(said) || isQueueFull))
    return { kind: 'failed', said, attempt };
  if (hasRefused && !DOUBTFUL.test(said)) return { kind: 'rejected', said };
  const hasSettled = age > SETTLING_SECONDS + (status === undefined ? SBATCH_SECONDS : 0);
  // Only the queue can say that there is no such job.
  return hasSettled && reply.has('queue')
    ? { kind: 'failed', said, attempt }
    : { kind: 'uncertain' };
}
