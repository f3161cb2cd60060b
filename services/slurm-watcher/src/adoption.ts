import { posix } from 'node:path';
import { parseSlurmTime } from '@replab/contracts';
import type { ClusterJob } from '@replab/replication';
import type { Errand } from './errand.ts';
import { gpusIn, parseQueue } from './slurm/rows.ts';
import type { Outcome } from './submission.ts';

/** Finds a job that the Assistant says it has submitted, among those of the lab's user. */
export async function adopt(
  { cluster, state, signal }: Errand,
  job: ClusterJob,
  id: string,
): Promise<Outcome> {
  const reply = await cluster.shell.ask('adopt', [id], { signal });
  const queued = parseQueue(reply.get('queue') ?? '').find((row) => row.id === id);
  const found = queued
    ? fromController(reply.get('job') ?? '', queued.name)
    : fromAccounts(reply.get('accounts') ?? '');
  const refuse = (note: string) => ({ state: 'REJECTED', note });
  if (!found) return refuse(`${cluster.name} knows no job ${id} of this user's.`);
  const { name, folder, log, resources, limit, partition } = found;
  if (
    state.jobs.some(({ submission }) => submission?.slurm_id === id && submission.name === name)
  ) {
    return refuse(`Job ${id} has been reported before.`);
  }
  return {
    ...{ job: job.id, cluster: cluster.name, slurm_id: id, name, folder, partition },
    log: posix.resolve(folder, log),
    gpus: gpusIn(resources),
    minutes: parseSlurmTime(limit) ?? null,
  };
}

/** The first record of `scontrol show job`. In an array's log, the task's number becomes "%a" again. */
function fromController(text: string, name: string) {
  const word = (key: string) => new RegExp(`\\s${key}=(\\S*)`).exec(text)?.[1];
  const line = (key: string) => new RegExp(`^\\s+${key}=(.*)$`, 'm').exec(text)?.[1];
  const [folder, log = ''] = [line('WorkDir'), line('StdOut')];
  const task = word('ArrayTaskId');
  // A task that has not started has Slurm's "no value" for its number.
  const number = new RegExp(
    `(?<!\\d)(4294967294|${/^\d+$/.exec(task ?? '')?.[0] ?? '%a'})(?=\\D*$)`,
  );
  return folder === undefined
    ? undefined
    : {
        ...{ name, folder, log: task === undefined ? log : log.replace(number, '%a') },
        resources: word('ReqTRES') ?? word('TRES') ?? '',
        limit: word('TimeLimit') ?? '',
        partition: word('Partition') ?? null,
      };
}

/** The accounts do not say where the log is, so it is looked for where Slurm puts it by default. */
function fromAccounts(line: string) {
  const [fullId = '', partition = '', resources = '', limit = '', folder, ...name] =
    line.split('\t');
  const log = `slurm-${fullId.replace(/_.*/, '_%a')}.out`;
  return folder === undefined
    ? undefined
    : { name: name.join('\t'), folder, log, resources, limit, partition };
}
