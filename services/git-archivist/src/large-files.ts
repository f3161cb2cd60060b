import { formatBytes, type Blobs, type Digest, type StoredBlob } from '@replab/contracts';
import type { DatedCommit } from '@replab/replication';
import { getTree, LARGE_FILE_BYTES } from '@replab/workspace';
import type { GitLfs } from './git-lfs.ts';
import type { Progress } from './progress.ts';

export const LACKS_GIT_LFS =
  `Files of ${formatBytes(LARGE_FILE_BYTES)} or more show as Git LFS pointers in the project's folder, ` +
  'because git-lfs is not installed. The log holds their bytes, and sessions see them. ' +
  'To see them too, install git-lfs and run `replab rebuild`.';

/**
 * Says how the folder is to show large files. If as their bytes, git-lfs gets every version of them
 * first, or `git checkout` and `git push` would miss some. Undefined while the history has none.
 */
export async function prepareLargeFiles(
  blobs: Blobs,
  lfs: GitLfs,
  commits: readonly DatedCommit[],
  { imported, shown, largeFiles }: Progress,
): Promise<Progress['largeFiles']> {
  const since = (event: number) =>
    commits.filter(({ number }) => number > event && number <= imported.event);
  let objects = await objectsIn(blobs, since(shown));
  if (objects.length === 0 && !largeFiles) return undefined;
  if (!(await lfs.isInstalled())) return 'pointers';

  const isFirstTime = largeFiles !== 'bytes';
  if (isFirstTime) await lfs.configure();
  if (isFirstTime && shown > 0) objects = await objectsIn(blobs, since(0));
  for (const object of objects) await lfs.fetch(object, { check: isFirstTime });
  return 'bytes';
}

async function objectsIn(blobs: Blobs, commits: readonly DatedCommit[]): Promise<StoredBlob[]> {
  const objects = new Map<Digest, StoredBlob>();
  for (const tree of new Set(commits.map((commit) => commit.tree))) {
    for (const entry of (await getTree(blobs, tree)).values()) {
      if (entry.pointer) objects.set(entry.digest, entry);
    }
  }
  return [...objects.values()];
}
