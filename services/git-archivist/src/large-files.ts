import {
  formatBytes,
  type Blobs,
  type Digest,
  type StoredBlob,
  type Tree,
} from '@replab/contracts';
import type { DatedCommit } from '@replab/replication';
import { getTree, LARGE_FILE_BYTES } from '@replab/workspace';
import type { GitLfs } from './git-lfs.ts';
import type { Progress } from './progress.ts';

export const LACKS_GIT_LFS =
  `Files of ${formatBytes(LARGE_FILE_BYTES)} or more show as Git LFS pointers in the project's folder, ` +
  'because git-lfs is not installed. The log holds their bytes, and sessions see them. ' +
  'To see them too, install git-lfs and run `replab rebuild`.';

/** The files of a history that git holds as pointers. */
export class LargeFiles {
  /** Those of the trees that were seen since the last `prepare`, which need not be read for it. */
  private readonly seen = new Map<Digest, StoredBlob[]>();

  constructor(
    private readonly blobs: Blobs,
    private readonly lfs: GitLfs,
  ) {}

  readonly see = (digest: Digest, tree: Tree): void => {
    this.seen.set(digest, largeIn(tree));
  };

  /**
   * Says how the folder is to show large files. If as their bytes, git-lfs gets every version of them
   * first, or `git checkout` and `git push` would miss some. Undefined while the history has none.
   */
  async prepare(
    commits: readonly DatedCommit[],
    { imported, shown, largeFiles }: Progress,
  ): Promise<Progress['largeFiles']> {
    const { lfs } = this;
    const since = (event: number) =>
      commits.filter(({ number }) => number > event && number <= imported.event);
    let objects = await this.objectsIn(since(shown));
    this.seen.clear();
    if (objects.length === 0 && !largeFiles) return undefined;
    if (!(await lfs.isInstalled())) return 'pointers';

    const isFirstTime = largeFiles !== 'bytes';
    if (isFirstTime) await lfs.configure();
    if (isFirstTime && shown > 0) objects = await this.objectsIn(since(0));
    for (const object of objects) await lfs.fetch(object, { check: isFirstTime });
    return 'bytes';
  }

  private async objectsIn(commits: readonly DatedCommit[]): Promise<StoredBlob[]> {
    const objects = new Map<Digest, StoredBlob>();
    for (const tree of new Set(commits.map((commit) => commit.tree))) {
      const large = this.seen.get(tree) ?? largeIn(await getTree(this.blobs, tree));
      for (const entry of large) objects.set(entry.digest, entry);
    }
    return [...objects.values()];
  }
}

function largeIn(tree: Tree): StoredBlob[] {
  return [...tree.values()].filter(({ pointer }) => pointer);
}
