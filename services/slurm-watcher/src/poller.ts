import type { EventData } from '@replab/contracts';
import type { Shell } from './shell.ts';
import { asRows, parseNotedRuns } from './slurm/noted-runs.ts';
import { parseAccounts, parseQueue, type Row } from './slurm/rows.ts';
import { sight, type Sighting } from './slurm/sighting.ts';

export type Submission = EventData<'job.submitted'>;

/** What one poll found of each job. A job that is between its end and the record of that is absent. */
export type Sightings = (job: Submission) => Sighting | undefined;

/** How long the accounts may lag behind the queue, before a job's own notes are taken for them. */
const PATIENCE_MS = 120_000;

/** Asks after any number of jobs with one remote command, and with one more for those that have no accounts. */
export class Poller {
  /** Since when each job has been out of the queue with no record of its end. */
  private unseenSince = new Map<string, number>();

  constructor(private readonly shell: Shell) {}

  async poll(jobs: readonly Submission[], signal: AbortSignal): Promise<Sightings> {
    const { shell } = this;
    const ids = new Set(jobs.flatMap(({ slurm_id }) => slurm_id ?? []));
    const reply = await shell.ask('poll', [[...ids].join(',')], { signal });
    const queue = byJob(parseQueue(reply.get('queue') ?? ''));
    const accounts = byJob(parseAccounts(reply.get('accounts') ?? ''));
    const evidenceOf = (job: Submission) => ({
      queue: queue.get(keyOf(job)) ?? [],
      runs: accounts.get(keyOf(job)) ?? [],
    });

    const found = new Map<string, Sighting | undefined>();
    const isOverdue = (job: Submission) =>
      performance.now() - (this.unseenSince.get(keyOf(job)) ?? Infinity) > PATIENCE_MS;
    const unaccounted = jobs.filter((job) => {
      if (!reply.has('accounts') || job.slurm_id === null) return true;
      found.set(keyOf(job), sight(job, { ...evidenceOf(job), isFinal: false }));
      return !found.get(keyOf(job)) && isOverdue(job);
    });

    const folders = unaccounted.map(({ folder }) => folder);
    const notes = folders.length > 0 ? await shell.ask('runs', folders, { signal }) : undefined;
    for (const [index, job] of unaccounted.entries()) {
      const noted = parseNotedRuns(notes?.get(`runs-${index}`) ?? '');
      const own = asRows(noted, job, Number(notes?.get('now')));
      const slurms = evidenceOf(job);
      // The login node has no queue, and a job that has been renamed is not found in it.
      const queue =
        slurms.queue.length > 0 ? slurms.queue : own.filter(({ state }) => state === 'RUNNING');
      const runs = own.length > 0 ? own : slurms.runs;
      const isFinal = isOverdue(job) || queue.length > 0;
      found.set(keyOf(job), sight(job, { queue, runs, isFinal }));
    }

    const { unseenSince } = this;
    const unseen = [...found].filter(
      ([key, seen]) => !seen || (seen.hasEnded && unseenSince.has(key)),
    );
    this.unseenSince = new Map(
      unseen.map(([key]) => [key, unseenSince.get(key) ?? performance.now()]),
    );
    return (job) => found.get(keyOf(job));
  }
}

/** Slurm reuses ids. */
function keyOf({ slurm_id, name }: Pick<Submission, 'slurm_id' | 'name'>): string {
  return `${slurm_id ?? ''} ${name}`;
}

function byJob(rows: readonly Row[]): Map<string, Row[]> {
  const found = new Map<string, Row[]>();
  for (const row of rows) {
    const key = keyOf({ slurm_id: row.id, name: row.name });
    const known = found.get(key);
    if (known) known.push(row);
    else found.set(key, [row]);
  }
  return found;
}
