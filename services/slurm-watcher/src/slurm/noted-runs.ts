import type { EventData } from '@replab/contracts';
import type { Row } from './rows.ts';

/** What remote/job.sh notes of a run. Times are the cluster's, in seconds. */
export interface NotedRun {
  readonly id: string;
  readonly task: number | undefined;
  readonly started: number;
  readonly lastSeen: number;
  readonly how: string;
  readonly status: number;
}

/** A run notes itself every 20 seconds, but a shared disk may be slow to show it. */
const SILENCE_SECONDS = 300;

/** In the order in which they ran. */
export function parseNotedRuns(text: string): NotedRun[] {
  const lines = text.matchAll(/^(job|\d+)\.\d+ (\d+) (\d+) (\d+) (\w+) ?(\d*)$/gm);
  return [...lines]
    .map(([, task, id = '', started, lastSeen, how = '', status]) => ({
      ...{ id, how, task: task === 'job' ? undefined : Number(task) },
      ...{ started: Number(started), lastSeen: Number(lastSeen), status: Number(status) },
    }))
    .sort((a, b) => a.started - b.started);
}

/** The runs as the accounts would have them. */
export function asRows(
  runs: readonly NotedRun[],
  { name, gpus, minutes, partition }: EventData<'job.submitted'>,
  now: number,
): Row[] {
  return runs.map(({ id, task, started, lastSeen, how, status }) => {
    const seconds = Math.max(lastSeen - started, 0);
    // Slurm's clock starts before the script does.
    const isLate = minutes !== null && seconds >= minutes * 60 - Math.min(minutes * 6, 60);
    const states: Partial<Record<string, string>> = {
      running: now - lastSeen < SILENCE_SECONDS ? 'RUNNING' : isLate ? 'TIMEOUT' : 'NODE_FAIL',
      stopped: isLate ? 'TIMEOUT' : 'CANCELLED',
      exited: status === 0 ? 'COMPLETED' : 'FAILED',
    };
    return {
      ...{ id, name, gpus, seconds, partition: partition ?? '', reason: '' },
      tasks: task === undefined ? undefined : [task],
      state: states[how] ?? 'RUNNING',
      exitCode: how === 'exited' ? status : null,
    };
  });
}
