import { withApptainerDriver } from '@replab/sandbox';
import { textMember, type Member } from '@replab/workspace/tar';
import type { Errand } from '../errand.ts';
import { remoteFile } from '../shell.ts';

/** Gets the image onto the cluster, and gives the files by which a job's folder names it. */
export async function imageFiles(errand: Errand, gpus: number): Promise<Member[]> {
  const { lab, cluster, state, signal } = errand;
  const image = await cluster.image?.provide(signal, (activity) =>
    lab.bus.activity.tell(state.name, activity),
  );
  if (!image) return [];
  const variables = image.env && gpus > 0 ? withApptainerDriver(image.env) : (image.env ?? {});
  // In this order, no folder is mounted over one that lies within it.
  const data = (state.cluster_data ?? []).toSorted();
  return [
    textMember('contain.sh', await remoteFile('contain.sh')),
    textMember('image/path', image.path),
    textMember('image/digest', image.digest),
    textMember('image/data', data.map((path) => `${path}\n`).join('')),
    ...(gpus > 0 ? [textMember('image/gpus', '')] : []),
    ...Object.entries(variables)
      .filter(([name]) => /^[A-Za-z_]\w*$/.test(name))
      .map(([name, value]) => textMember(`image/variables/${name}`, value)),
  ];
}

/** The job's folder is asked, since a watcher with another image may have made it before a crash. */
export async function imageOf({ cluster, signal }: Errand, folder: string) {
  if (!cluster.image) return undefined;
  const reply = await cluster.shell.ask('job-image', [folder], { signal });
  return reply.get('digest') || undefined;
}
