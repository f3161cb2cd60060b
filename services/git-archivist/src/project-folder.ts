import { existsSync } from 'node:fs';
import {
  encodeText,
  errorCode,
  explain,
  Refusal,
  type Tree,
  type TreeEntry,
} from '@replab/contracts';
import { fullDisk } from '@replab/eventlog';
import { COMMENTS, type Lab } from '@replab/host';
import type { DatedCommit, Replication } from '@replab/replication';
import { getTree } from '@replab/workspace';
import { CommentIntake } from './comment-intake.ts';
import { fastImportStream } from './fast-import.ts';
import { withFolderLock } from './folder-lock.ts';
import { GitLfs } from './git-lfs.ts';
import { LACKS_GIT_LFS, LargeFiles } from './large-files.ts';
import { loadProgress, saveProgress, type Progress } from './progress.ts';
import { Repository } from './repository.ts';
import { WorkingTree } from './working-tree.ts';

export interface Synced {
  readonly state: Replication;
  /** The id of the last commit. */
  readonly head: string;
  /** False while a human has something else checked out, and the files are left alone. */
  readonly onMain: boolean;
}

/** One replication's folder: a projection of its history, and the way in for comment files. */
export class ProjectFolder {
  private readonly path: string;
  private readonly repository: Repository;
  private readonly large: LargeFiles;
  private readonly files: WorkingTree;
  private readonly comments: CommentIntake;

  /** `tell` gets what a human should hear of, such as a file of theirs that was set aside. */
  constructor(
    private readonly lab: Lab,
    private readonly name: string,
    private readonly tell: (message: string) => void,
  ) {
    this.path = lab.home.project(name);
    this.repository = new Repository(this.path, lab.env);
    const lfs = new GitLfs(this.repository, lab.bus.blobs);
    this.large = new LargeFiles(lab.bus.blobs, lfs);
    this.files = new WorkingTree(this.path, lab.bus.blobs, lfs, tell);
    this.comments = new CommentIntake(lab, tell);
  }

  /** Brings the folder up to date. With `rebuild`, nothing that is in it is taken on trust. */
  sync({ rebuild = false } = {}): Promise<Synced> {
    return this.locked(async () => {
      let state = await this.lab.store.load(this.name);
      const recorded = rebuild ? undefined : await loadProgress(this.repository.gitFolder);
      if (!rebuild && !isNew(state) && !existsSync(this.path)) {
        this.tell(`${this.path} was missing, so it is made anew from the log.`);
      }
      let progress = await this.catchUp(state, recorded);
      const onMain = await this.repository.isOnMain();
      if (onMain) {
        state = await this.comments.takeIn(state);
        progress = await this.catchUp(state, progress);
        await this.showStateFile(state, progress !== recorded);
      } else {
        await this.repository.releaseStateFile();
        this.tell(
          `${this.path} is not on the branch main, so the lab neither updates its files nor reads them. \`git switch main\` there brings it back.`,
        );
      }
      return { state, head: progress.imported.id, onMain };
    });
  }

  /** The id of the commit that an event made. The folder must have been synced since. */
  commitOf(event: number): Promise<string> {
    return this.locked(async () => {
      const { commits } = await this.lab.store.load(this.name);
      const last = (await loadProgress(this.repository.gitFolder))?.imported.event ?? 0;
      const later = commits.filter(({ number }) => number > event && number <= last);
      return this.repository.idBack(later.length);
    });
  }

  /** The files that a human has changed, added or removed, comments aside. */
  editedPaths(): Promise<string[]> {
    return this.locked(async () => {
      const paths = await this.repository.editedPaths();
      return paths.filter((path) => !path.startsWith(`${COMMENTS}/`));
    });
  }

  private async locked<Value>(work: () => Promise<Value>): Promise<Value> {
    try {
      return await withFolderLock(this.lab, this.name, async (afterCrash) => {
        if (afterCrash) await this.repository.removeLocks();
        return work();
      });
    } catch (cause) {
      // git has many ways to fail on a full disk, and few of them name it.
      const full = fullDisk(this.lab.home.projects);
      if (full) throw full;
      if (!['EACCES', 'EPERM', 'EROFS', 'ENOSPC', 'EDQUOT'].includes(errorCode(cause) ?? ''))
        throw cause;
      const message = `The lab cannot write to ${this.path} (${explain(cause)}).`;
      throw new Refusal(
        'machine-lacks',
        message,
        'Make it writable, on a disk with room, and try again.',
        { cause },
      );
    }
  }

  private async catchUp(state: Replication, recorded: Progress | undefined): Promise<Progress> {
    const fits = state.commits.some(
      (commit) =>
        commit.number === recorded?.imported.event && commit.state === recorded.imported.state,
    );
    // An update that was cut short is finished first: its files would look like a human's.
    const progress = recorded && fits ? await this.show(state, recorded) : undefined;
    const commits = state.commits.filter(({ number }) => number > (progress?.imported.event ?? 0));
    if (progress && commits.length === 0) return progress;

    const last = lastCommit(state);
    if (!progress) await this.startAfresh(state);
    const parent = progress && {
      id: progress.imported.id,
      tree: await this.treeAt(state, progress.imported.event),
    };
    const stream = fastImportStream(this.lab.bus.blobs, commits, parent, {
      onTree: this.large.see,
    });
    const id = await this.repository.import(stream);
    const next = {
      imported: { event: last.number, state: last.state, id },
      shown: progress?.shown ?? 0,
      largeFiles: progress?.largeFiles,
    };
    await saveProgress(this.repository.gitFolder, next);
    return this.show(state, next);
  }

  /** A log that was restored from a backup is shorter, and its lost files must not pass for a human's. */
  private async startAfresh(state: Replication): Promise<void> {
    await this.repository.create();
    const wanted = await getTree(this.lab.bus.blobs, state.tree);
    const strays = (await this.repository.committedPaths()).filter((path) => !wanted.has(path));
    if (await this.repository.isOnMain()) await this.files.clearAway(strays, state.number);
  }

  private async show(state: Replication, progress: Progress): Promise<Progress> {
    const { imported, shown } = progress;
    if (shown === imported.event) return progress;
    const largeFiles = await this.large.prepare(state.commits, progress);
    const [asBytes, afresh] = [largeFiles === 'bytes', largeFiles !== progress.largeFiles];
    await this.repository.setAttributes({ filters: asBytes });
    const branch = await this.repository.moveMain(imported.id);
    if (branch) this.tell(`Your commits on main are now on the branch ${branch}.`);
    const done = { ...progress, shown: imported.event };
    if (await this.repository.isOnMain()) {
      const before = await this.treeAt(state, shown);
      const after = await this.treeAt(state, imported.event);
      await this.files.update(before, after, { event: imported.event, asBytes, afresh });
      await this.repository.resetIndex({ afresh });
      if (afresh && !asBytes) this.tell(LACKS_GIT_LFS);
      done.largeFiles = largeFiles;
    }
    await saveProgress(this.repository.gitFolder, done);
    return done;
  }

  private async treeAt({ commits }: Replication, event: number): Promise<Tree> {
    const commit = commits.find(({ number }) => number === event);
    return commit ? getTree(this.lab.bus.blobs, commit.tree) : new Map<string, TreeEntry>();
  }

  /** The state projector's, unless the last commit holds one that is as new. */
  private async showStateFile(state: Replication, indexIsNew: boolean): Promise<void> {
    const { blobs, liveStates } = this.lab.bus;
    const last = lastCommit(state);
    const live = await liveStates.get(state.name);
    const isAhead = live !== undefined && live.number > last.number;
    const content = isAhead ? encodeText(live.toml) : await blobs.get(last.state);
    // The file may have been live with these very bytes before their commit came.
    if (!indexIsNew && (await this.files.hasStateFile(content))) return;
    // In this order, `git status` is clean at every moment.
    if (isAhead) await this.repository.overlookStateFile(true);
    await this.files.writeStateFile(content);
    if (!isAhead) await this.repository.overlookStateFile(false);
  }
}

/** Whether it has made no commit in this lab but its first, and so may never have had a folder. */
function isNew(state: Replication): boolean {
  return state.dormant !== undefined || lastCommit(state).number === (state.origin?.number ?? 1);
}

function lastCommit({ commits }: Replication): DatedCommit {
  return commits.at(-1) ?? commits[0];
}
