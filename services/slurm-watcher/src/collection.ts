import { randomUUID } from 'node:crypto';
import { posix } from 'node:path';
import { ClusterData, explain, isRefusal, oneLine, type Tree } from '@replab/contracts';
import { collectOutputs, noOutputs, type Outputs } from '@replab/host';
import type { ClusterJob } from '@replab/replication';
import { checkTreeSize, getTree, MAX_FILE_BYTES, overFileLimit } from '@replab/workspace';
import { unpack } from './archive.ts';
import type { Errand } from './errand.ts';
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
  const words = [own, work, String(logs.keepBytes), String(paths.length), ...paths, ...job.outputs];
  const reply = await cluster.shell.ask('inspect', words, { signal });

  const before = await getTree(lab.bus.blobs, job.batch.tree);
  const sizes = reply.get('outputs');
  const outputs = state.end
    ? noOutputs([], '')
    : sizes === undefined
      ? noOutputs(job.outputs, `${oneLine(work)} is gone from the cluster`)
      : await fetchOutputs(errand, job, { work, before, sizes });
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

async function fetchOutputs(
  { lab, cluster, state, secrets, signal }: Errand,
  { outputs, label, adopt }: ClusterJob,
  { work, before, sizes }: { work: string; before: Tree; sizes: string },
): Promise<Outputs> {
  const found = [...sizes.matchAll(/^(\d+) (\d+) (\d+) (.+)$/gm)].map(([, ...fields]) => {
    const [files = 0, bytes = 0, largest = 0] = fields.map(Number);
    return { path: fields[3] ?? '', files, bytes, largest };
  });
  const total = (of: 'files' | 'bytes') => found.reduce((sum, output) => sum + output[of], 0);
  try {
    checkTreeSize(total('files'), total('bytes'));
    const huge = found.find(({ largest }) => largest > MAX_FILE_BYTES);
    if (huge)
      throw overFileLimit(huge.files > 1 ? `A file in ${huge.path}` : huge.path, huge.largest);

    lab.bus.activity.tell(state.name, `Fetching the outputs of job ${label}`);
    const { changes, missing } = await lab.workFolders.lend(randomUUID(), async (folder) => {
      if (found.length > 0) {
        const read = (archive: AsyncIterable<Uint8Array>) => unpack(archive, folder);
        await cluster.shell.download('fetch', [work, ...outputs], read, { signal });
      }
      return collectOutputs(
        { blobs: secrets.guard(lab.bus.blobs), secrets },
        folder,
        before,
        outputs,
      );
    });
    // The Assistant's own folder need never have held what the project does.
    return {
      missing,
      changes: adopt ? new Map([...changes].filter(([, entry]) => entry)) : changes,
    };
  } catch (error) {
    if (!isRefusal(error, 'too-large')) throw error;
    return noOutputs(outputs, `${explain(error)} It is still in ${oneLine(work)}.`);
  }
}
