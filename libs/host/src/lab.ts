import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { Settings } from '@replab/contracts';
import { connectBus, type Bus, type BusOptions } from '@replab/eventlog';
import { ReplicationStore } from '@replab/replication-store';
import type { Sandbox } from '@replab/sandbox';
import { removeFolder } from '@replab/workspace';
import type { Home } from './home.ts';
import { INSTANCE } from './instance.ts';
import { Presence } from './presence.ts';

/** What the services and commands in one process share. */
export class Lab {
  readonly store: ReplicationStore;
  readonly presence: Presence;
  private opened: Promise<Sandbox> | undefined;

  private constructor(
    readonly home: Home,
    readonly settings: Settings,
    readonly env: NodeJS.ProcessEnv,
    readonly bus: Bus,
  ) {
    this.store = new ReplicationStore(bus);
    this.presence = new Presence(bus.leases);
  }

  static async open(home: Home, env: NodeJS.ProcessEnv, bus: BusOptions): Promise<Lab> {
    return new Lab(home, await home.settings(), env, await connectBus(bus));
  }

  /** The sandbox that the settings choose, once what dead processes left in it is cleared away. */
  sandbox(): Promise<Sandbox> {
    return (this.opened ??= this.openSandbox());
  }

  /** Lends an empty private folder. `key` tells it from the others that this process has in use. */
  async inWorkFolder<Value>(key: string, use: (folder: string) => Promise<Value>): Promise<Value> {
    const folder = await this.home.privateFolder('work', `${INSTANCE}.${key}`);
    try {
      return await use(folder);
    } finally {
      await removeFolder(folder);
    }
  }

  async close(): Promise<void> {
    await this.presence.leave();
    await this.bus.close();
  }

  private async openSandbox(): Promise<Sandbox> {
    const { openSandbox } = await import('@replab/sandbox');
    const sandbox = await openSandbox({
      settings: this.settings.sandbox,
      lab: this.home.tag,
      scratch: await this.home.privateFolder('sandboxes'),
      images: await this.home.privateFolder('images'),
      env: this.env,
    });
    await sandbox.sweep((owner) => this.presence.isAlive(owner));
    const work = await this.home.privateFolder('work');
    for (const entry of await readdir(work)) {
      const [owner = ''] = entry.split('.');
      if (!(await this.presence.isAlive(owner))) await removeFolder(join(work, entry));
    }
    return sandbox;
  }
}
