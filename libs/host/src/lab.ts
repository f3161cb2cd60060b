import type { Settings } from '@replab/contracts';
import { connectBus, type Bus, type BusOptions } from '@replab/eventlog';
import {
  AuditStore,
  LessonStore,
  openBenchStore,
  openDiscussionStore,
  openListingStore,
  ReplicationStore,
  type BenchStore,
  type DiscussionStore,
  type ListingStore,
} from '@replab/replication-store';
import type { Sandbox } from '@replab/sandbox';
import { refuseClosed } from './admission.ts';
import type { Home } from './home.ts';
import { INSTANCE } from './instance.ts';
import { Presence } from './presence.ts';
import { WorkFolders } from './work-folders.ts';
import { Workload } from './workload.ts';

const PING_MS = 2_000;

/** Another process, for which this one runs a command. */
export interface Caller {
  readonly cwd: string;
}

/** What the services and commands in one process share. */
export class Lab {
  readonly store: ReplicationStore;
  readonly audits: AuditStore;
  readonly lessons: LessonStore;
  readonly benches: BenchStore;
  readonly listings: ListingStore;
  readonly discussions: DiscussionStore;
  readonly workload: Workload;
  readonly presence: Presence;
  /** For what is rubbish once its work has ended, however that was. */
  readonly workFolders: WorkFolders;
  /** For sessions, whose files are worth saving from a failure. */
  readonly sessionFolders: WorkFolders;
  private opened: Promise<Sandbox> | undefined;

  private constructor(
    readonly home: Home,
    readonly settings: Settings,
    readonly env: NodeJS.ProcessEnv,
    readonly bus: Bus,
    readonly caller: Caller | undefined,
  ) {
    this.store = new ReplicationStore(bus);
    this.audits = new AuditStore(bus);
    this.lessons = new LessonStore(bus);
    this.benches = openBenchStore(bus);
    this.listings = openListingStore(bus);
    this.discussions = openDiscussionStore(bus);
    this.workload = new Workload(settings);
    this.presence = new Presence(bus.leases, this.workload, caller ? undefined : INSTANCE);
    this.workFolders = new WorkFolders(home, this.presence, { area: 'work', keepFailed: false });
    this.sessionFolders = new WorkFolders(home, this.presence, {
      area: 'sessions',
      keepFailed: true,
    });
  }

  static async open(
    home: Home,
    env: NodeJS.ProcessEnv,
    bus: BusOptions,
    purpose: { toRestore?: boolean; caller?: Caller | undefined } = {},
  ): Promise<Lab> {
    const lab = new Lab(home, await home.settings(), env, await connectBus(bus), purpose.caller);
    try {
      // On a shared server only a lease shows that a command is at work. A reader may not write one.
      if (bus.reconnect) await lab.presence.offer().catch(() => undefined);
      await refuseClosed(lab, purpose);
      return lab;
    } catch (error) {
      await lab.close();
      throw error;
    }
  }

  /** The sandbox that the settings choose, once what dead processes left in it is cleared away. */
  sandbox(): Promise<Sandbox> {
    return (this.opened ??= this.openSandbox());
  }

  /** Whether the server answers within two seconds. */
  isReachable(): Promise<boolean> {
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, PING_MS, false);
      void this.bus
        .ping()
        .then(
          () => resolve(true),
          () => resolve(false),
        )
        .finally(() => clearTimeout(timer));
    });
  }

  async close(): Promise<void> {
    await this.presence.leave();
    await this.bus.close();
  }

  private async openSandbox(): Promise<Sandbox> {
    const { openSandbox } = await import('@replab/sandbox');
    const sandbox = await openSandbox(await this.home.sandboxOptions(this.settings, this.env));
    this.workload.label(sandbox.runtime);
    await this.presence.clearUp(async () => {
      await sandbox.sweep((owner) => this.presence.isAlive(owner));
      for (const left of await this.workFolders.left()) await left.takeOver();
    });
    return sandbox;
  }
}
