import {
  changedPaths,
  type Blobs,
  type EventData,
  type Tree,
  type TreeEntry,
} from '@replab/contracts';
import { getTree, LARGE_FILE_BYTES, MAX_BUFFERED_BYTES } from '@replab/workspace';
import { writeTar, type Member } from '@replab/workspace/tar';
import { pMapIterable } from 'p-map';
import type { Errand } from './errand.ts';

const NO_FILES: Tree = new Map();

/** Puts a batch's files on the cluster, and sends only those that the batch before did not leave intact. */
export async function stage(
  { lab, cluster, state, signal }: Errand,
  batch: EventData<'jobs.accepted'>,
) {
  const { blobs, activity } = lab.bus;
  const project = batch.folder;
  const last = await cluster.shell.ask('last-tree', [project], { signal });
  const [number = '', digest] = last.get('tree')?.split(' ') ?? [];
  if (Number(number) >= batch.work) return;

  // A lab that was restored from a backup may not know that tree.
  const base = digest ? await getTree(blobs, digest).catch(() => undefined) : undefined;
  const tree = await getTree(blobs, batch.tree);
  const spoilt = (base && last.get('spoilt')?.split('\n').filter(Boolean)) ?? [];
  const changed = [...new Set([...changedPaths(base ?? NO_FILES, tree), ...spoilt])];
  const files = changed.flatMap((path) => {
    const entry = tree.get(path);
    return entry ? [{ path, entry }] : [];
  });

  activity.tell(state.name, `Sending ${files.length} of ${tree.size} files to ${cluster.name}`);
  const members = pMapIterable(files, ({ path, entry }) => memberOf(blobs, path, entry), {
    concurrency: 16,
  });
  const removed = changed.filter((path) => base?.has(path));
  const words = [project, String(batch.work), batch.tree, String(tree.size), base ? number : ''];
  await cluster.shell.ask('stage', [...words, ...removed], { input: writeTar(members), signal });
}

async function memberOf(
  blobs: Blobs,
  name: string,
  { digest, size, mode }: TreeEntry,
): Promise<Member> {
  // Jobs share a large file, so none may write to it.
  const mask = size >= LARGE_FILE_BYTES ? 0o555 : 0o777;
  const header = { name, size, mode: (mode === 'executable' ? 0o755 : 0o644) & mask };
  if (size > MAX_BUFFERED_BYTES) return { header, content: blobs.stream(digest) };
  const bytes = await blobs.get(digest);
  return mode === 'symlink'
    ? { header: { name, type: 'symlink', linkname: Buffer.from(bytes).toString() } }
    : { header, content: [bytes] };
}
