import { randomUUID } from 'node:crypto';
import { explain, formatBytes, isRefusal, isWithin, oneLine, type Tree } from '@replab/contracts';
import { collectOutputs, noOutputs, type Outputs } from '@replab/host';
import type { ClusterJob } from '@replab/replication';
import { checkTreeSize, MAX_DROPPED_LISTED, MAX_FILE_BYTES } from '@replab/workspace';
import { unpack } from './archive.ts';
import type { Errand } from './errand.ts';
import type { Reply } from './shell.ts';

export interface Inspected {
  /** The lab's folder for the job, or nothing for an adopted one. */
  readonly own: string;
  readonly work: string;
  /** The files that it started on. */
  readonly before: Tree;
  /** Of remote/inspect.sh. */
  readonly reply: Reply;
}

/** Brings back the outputs that can be had. If any cannot, the job's folder is kept on the cluster. */
export async function fetchOutputs(
  errand: Errand,
  job: ClusterJob,
  inspected: Inspected,
): Promise<Outputs> {
  const { own, work, reply } = inspected;
  const stays = `It stays in ${oneLine(work)}.`;
  const left = [...(reply.get('left') ?? '').matchAll(/^(\d+) \.\/(.+)$/gm)].map(
    ([, size, path = '']) => {
      const why =
        Number(size) > MAX_FILE_BYTES
          ? `it is over ${formatBytes(MAX_FILE_BYTES)}`
          : 'it cannot be read';
      return { path, reason: `${why}. ${stays}` };
    },
  );
  const keep = async () =>
    own && errand.cluster.shell.ask('tidy', [own, 'keep'], { signal: errand.signal });
  if (left.length > 0) await keep();
  try {
    const { changes, missing } = await download(errand, job, inspected);
    const paths = new Set(left.map(({ path }) => path));
    return {
      // What was left behind is not deleted, and the Assistant's own folder need never have held what the project does.
      changes: new Map(
        [...changes].filter(([path, entry]) => entry ?? !(job.adopt ?? isWithin(path, paths))),
      ),
      missing: [
        ...left.slice(0, MAX_DROPPED_LISTED).map((file) => ({ ...file, path: oneLine(file.path) })),
        ...missing.filter(({ path }) => !paths.has(path)),
      ],
    };
  } catch (error) {
    if (!isRefusal(error, 'too-large')) throw error;
    await keep();
    return noOutputs(job.outputs, `${explain(error)} ${stays}`);
  }
}

function download(
  { lab, cluster, state, secrets, signal }: Errand,
  { outputs, label }: ClusterJob,
  { work, before, reply }: Inspected,
): Promise<Outputs> {
  const [files = 0, bytes = 0] = reply.get('sizes')?.split(' ').map(Number) ?? [];
  checkTreeSize(files, bytes);
  return lab.workFolders.lend(randomUUID(), async (folder) => {
    if (files > 0) {
      lab.bus.activity.tell(state.name, `Fetching ${formatBytes(bytes)} from job ${label}`);
      const words = [work, String(MAX_FILE_BYTES), ...outputs];
      await cluster.shell.download('fetch', words, (archive) => unpack(archive, folder), {
        signal,
      });
    }
    return collectOutputs(
      { blobs: secrets.guard(lab.bus.blobs), secrets },
      folder,
      before,
      outputs,
    );
  });
}
