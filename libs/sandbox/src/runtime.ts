import type { Gpu } from './limits/gpus.ts';
import type { Enforcement } from './limits/limits.ts';
import type { Mount, RuntimeName } from './sandbox.ts';

/** One run with everything worked out, so that a runtime only has to contain it. */
export interface Launch {
  readonly key: string;
  readonly owner: string;
  readonly command: readonly string[];
  readonly workdir: string;
  /** These may hold secrets, so they must never be among a program's arguments. */
  readonly env: Readonly<Record<string, string>>;
  /** Parents come before what is mounted inside them, and every source exists. */
  readonly mounts: readonly Mount[];
  readonly directNetwork: boolean;
  readonly gpus: readonly Gpu[];
  /** Private to this run, and removed after it. */
  readonly folder: string;
  /** Asks for the sandbox to be killed. It may have fired already. */
  readonly kill: AbortSignal;
}

export interface Exit {
  readonly exitCode: number;
  /** The memory limit, if a process was killed for passing it. */
  readonly outOfMemory: number | null;
}

/** What differs between the runtimes. `runIn` adds the rest of a `Sandbox`. */
export interface Runtime {
  readonly name: RuntimeName;
  readonly image: string | null;
  /** The variables that the image sets. */
  readonly env: Readonly<Record<string, string>>;
  /** Who a command is inside. On the host, its files are always the lab's user's. */
  readonly user: { readonly uid: number; readonly gid: number };
  /** Whether `direct` means the host's own network, loopback included. */
  readonly sharesHostNetwork: boolean;
  readonly enforcement: Enforcement;
  /** Runs the command under `initScript`, and resolves once every process is dead. */
  execute(launch: Launch): Promise<Exit>;
  /** Only for a runtime whose sandboxes can outlive their owner. */
  sweep?(isAlive: (owner: string) => Promise<boolean>): Promise<void>;
}

export const SYSTEM_PATH = '/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin';

export function labUser(): Runtime['user'] {
  return { uid: process.getuid?.() ?? 0, gid: process.getgid?.() ?? 0 };
}

/** `NAME=value` entries, as images and `env` give them. */
export function parseVariables(entries: readonly string[]): Record<string, string> {
  const pairs = entries.map((entry) => /^([^=]+)=(.*)$/s.exec(entry) ?? []);
  return Object.fromEntries(pairs.flatMap(([, name, value = '']) => (name ? [[name, value]] : [])));
}
