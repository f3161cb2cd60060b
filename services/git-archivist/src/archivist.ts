import { watch, type FSWatcher } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import type { Subscription } from '@replab/eventlog';
import { COMMENTS } from '@replab/host';
import type { ServiceContext } from '@replab/host/nest';
import type { Replication } from '@replab/replication';
import { DiscussionWatcher } from './discussion-watcher.ts';
import { ProjectFolder } from './project-folder.ts';

/** Network file systems tell no watcher of a change, so each folder is also looked at this often. */
const POLL_MS = 5_000;
/** One session's end and the next one's start come within this. git then runs once, and not in their way. */
const GATHER_MS = 120;

interface Kept {
  readonly folder: ProjectFolder;
  readonly lookAgain: () => void;
  watcher?: FSWatcher | undefined;
}

/** Keeps the folders of unfinished replications in step with the log, and watches their comments. */
export class Archivist {
  private readonly kept = new Map<string, Kept>();
  private liveStates: Subscription | undefined;
  private readonly discussions: DiscussionWatcher;

  constructor(private readonly context: ServiceContext) {
    this.discussions = new DiscussionWatcher(context);
  }

  async start(): Promise<void> {
    const { lab, only } = this.context;
    this.liveStates = await lab.bus.liveStates.watch(only, (name) => {
      this.kept.get(name)?.lookAgain();
    });
    await this.discussions.start();
  }

  /** Gives the milliseconds after which to look again even if no event comes, if any. */
  async attend(name: string, lookAgain: () => void): Promise<number | undefined> {
    const { lab, log } = this.context;
    this.discussions.wake(name);
    let told: string | undefined;
    const tell = (message: string) => {
      // What stays wrong is found wrong at every look.
      if (message === told) return;
      told = message;
      log.warn(lab.store.whereabouts(name), message);
      lab.bus.activity.notify(name, message);
    };
    const kept = this.kept.get(name) ?? { folder: new ProjectFolder(lab, name, tell), lookAgain };
    this.kept.set(name, kept);
    if (isBetweenSteps(await lab.store.load(name))) await setTimeout(GATHER_MS);
    const { state } = await kept.folder.sync();
    if (state.end) {
      kept.watcher?.close();
      this.kept.delete(name);
      return undefined;
    }
    kept.watcher ??= watchFolder(join(lab.home.project(name), COMMENTS), lookAgain);
    return POLL_MS;
  }

  async stop(): Promise<void> {
    for (const { watcher } of this.kept.values()) watcher?.close();
    await this.liveStates?.stop();
    await this.discussions.stop();
  }
}

function isBetweenSteps({ end, updatedAt }: Replication): boolean {
  return !end && Math.abs(Date.now() - Date.parse(updatedAt)) < GATHER_MS;
}

/** Undefined where the system has no watcher to spare. Polling then does the job. */
function watchFolder(folder: string, onChange: () => void): FSWatcher | undefined {
  try {
    return watch(folder, onChange).on('error', () => undefined);
  } catch {
    return undefined;
  }
}
