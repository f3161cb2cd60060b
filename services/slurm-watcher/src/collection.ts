import { posix } from 'node:path';
import { ClusterData, oneLine } from '@replab/contracts';
import { noOutputs, type Outputs } from '@replab/host';
import type { ClusterJob } from '@replab/replication';
import { getTree, MAX_FILE_BYTES } from '@replab/workspace';
import type { Errand } from './errand.ts';
import { fetchOutputs } from './fetching.ts';
import { joinLogs, logsOf } from './job-log.ts';
import type { Submission } from './poller.ts';
import { parseNotedRuns } from './slurm/noted-runs.ts';
import type { Sighting } from './slurm/sighting.ts';

export interface Collection extends Outputs {
  readonly log: string;
  readonly data: ClusterData[];
  /** As the job noted it. sacct takes 128 off one that is that large. */
  readonly exitCode?: number | undefined;
}

/** Brings back what a job that has ended left: its log, its outputs and the digests that it took. */
export async function collect(
  errand: Errand,
  job: ClusterJob,
  submission: Submission,
  { order }: Sighting,
): Promise<Collection> {
  const { lab, cluster, state, secrets, signal } = errand;
  // Without a secret's value, it could not be taken out of the log. That must not hold up a cancellation.
  const canScrub = !state.end || secrets.missing.length === 0;
  if (canScrub) secrets.grant();
  const own = job.adopt ? '' : submission.folder;
  const work = own ? posix.join(own, 'work') : submission.folder;
  const logs = logsOf(submission, order);
  const paths = canScrub ? logs.files.map(({ path }) => path) : [];
  const words = [
    own,
    work,
    String(logs.keepBytes),
    String(MAX_FILE_BYTES),
    String(paths.length),
    ...paths,
    ...job.outputs,
  ];
  const reply = await cluster.shell.ask('inspect', words, { signal });

  const before = await getTree(lab.bus.blobs, job.batch.tree);
  const outputs = state.end
    ? noOutputs([], '')
    : reply.has('sizes')
      ? await fetchOutputs(errand, job, { own, work, before, reply })
      : noOutputs(job.outputs, `${oneLine(work)} is gone from the cluster`);
  const last = parseNotedRuns(reply.get('runs') ?? '').findLast(
    ({ task }) => task === order?.at(-1),
  );
  return {
    ...outputs,
    exitCode: last?.how === 'exited' ? last.status : undefined,
    log: joinLogs(logs, reply, (text) => secrets.scrub(text)),
    data: [...(reply.get('data') ?? '').matchAll(/^(\w+) (\d+) (\d+) (.+)$/gm)].flatMap(
      ([, sha256, files, bytes, path]) =>
        ClusterData.safeParse({ path, sha256, files: Number(files), bytes: Number(bytes) }).data ??
        [],
    ),
  };
}
