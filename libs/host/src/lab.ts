import { readdir, rename } from 'node:fs/promises';
import { join } from 'node:path';
import { errorCode, type Settings } from '@replab/contracts';
import { connectBus, type Bus, type BusOptions } from '@replab/eventlog';
import { ReplicationStore } from '@replab/replication-store';
import type { Sandbox } from '@replab/sandbox';
import { removeFolder } from '@replab/workspace';
import type { Home } from './home.ts';
import { INSTANCE, sighting } from './instance.ts';
import { Presence } from './presence.ts';

/** What a dead process left in `work` is rubbish. What it left in `sessions` may be worth saving. */
export type Area = 'work' | 'sessions';

/** A work folder whose process is dead. */
export interface LeftFolder {
  readonly key: string;
  /** False if the machine has restarted since, so that files may not have reached the disk. */
  readonly isSound: boolean;
  /** Lends the folder and then removes it, unless another process has taken it first. */
  readonly takeOver: (use?: (folder: string) => Promise<void>) => Promise<void>;
}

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
  async inWorkFolder<Value>(
    key: string,
    use: (folder: string) => Promise<Value>,
    area: Area = 'work',
  ): Promise<Value> {
    const folder = await this.home.privateFolder(area, `${INSTANCE}.${key}`);
    try {
      return await use(folder);
    } finally {
      await removeFolder(folder);
    }
  }

  async leftFolders(area: Area): Promise<LeftFolder[]> {
    const parent = await this.home.privateFolder(area);
    const left: LeftFolder[] = [];
    for (const entry of await readdir(parent)) {
      const [owner = '', key = ''] = entry.split(/\.(.*)/);
      if (await this.presence.isAlive(owner)) continue;
      const takeOver: LeftFolder['takeOver'] = async (use) => {
        const folder = join(parent, `${INSTANCE}.${key}`);
        try {
          await rename(join(parent, entry), folder);
        } catch (error) {
          if (errorCode(error) === 'ENOENT') return;
          throw error;
        }
        await Promise.resolve(use?.(folder)).finally(() => removeFolder(folder));
      };
      left.push({ key, isSound: sighting(owner) === 'dead', takeOver });
    }
    return left;
  }

  async close(): Promise<void> {
    await this.presence.leave();
    await this.bus.close();
  }

  private async openSandbox(): Promise<Sandbox> {
    const { openSandbox } = await import('@replab/sandbox');
    const sandbox = await openSandbox(await this.home.sandboxOptions(this.settings, this.env));
    await sandbox.sweep((owner) => this.presence.isAlive(owner));
    for (const left of await this.leftFolders('work')) await left.takeOver();
    return sandbox;
  }
}
