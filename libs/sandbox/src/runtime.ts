import type { Mount, RunSpec, Sandbox } from './sandbox.ts';

/** One run with everything worked out, so that a runtime only has to contain it. */
export interface Launch {
  readonly key: string;
  readonly owner: string;
  readonly command: readonly string[];
  readonly workdir: string;
  readonly env: Readonly<Record<string, string>>;
  /** Parents come before what is mounted inside them, and every source exists. */
  readonly mounts: readonly Mount[];
  readonly directNetwork: boolean;
  /** Private to this run, and removed after it. */
  readonly folder: string;
  /** Asks for the sandbox to be killed. It may have fired already. */
  readonly kill: AbortSignal;
  readonly onOutput: NonNullable<RunSpec['onOutput']>;
}

/** What differs between Docker and bubblewrap. `runIn` adds the rest of a `Sandbox`. */
export interface Runtime {
  readonly name: Sandbox['runtime'];
  readonly image: string | null;
  /** Who a command is inside. On the host, its files are always the lab's user's. */
  readonly user: { readonly uid: number; readonly gid: number };
  /** Whether `direct` means the host's own network, loopback included. */
  readonly sharesHostNetwork: boolean;
  /** The folders to look for programs in. */
  readonly path: string;
  /** Gives the exit code once every process is dead and all output has been handed over. */
  execute(launch: Launch): Promise<number>;
  sweep(isAlive: (owner: string) => Promise<boolean>): Promise<void>;
}

export const SYSTEM_PATH = '/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin';

/**
 * Process 1 of every sandbox is a shell that runs this. It reaps orphans, reports a missing command
 * or a signal as shells do, and by exiting makes the kernel kill whatever is left. Its own remarks,
 * such as "Killed", are kept out of the command's output.
 */
export const INIT_SCRIPT = 'exec 9>&2 2>/dev/null; (exec "$@" 2>&9 9>&-); exit $?';
