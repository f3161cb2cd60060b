import type { Duplex } from 'node:stream';
import type { Contact } from '@replab/contracts';

/** A host folder or file that a sandbox can see. */
export interface Mount {
  readonly source: string;
  readonly target: string;
  readonly writable: boolean;
}

/** A server of the lab's that the sandbox reaches at `127.0.0.1:port`, with no network interface. */
export interface LoopbackService {
  readonly port: number;
  accept(connection: Duplex): void;
}

export interface RunSpec {
  /** Unique to this run. It labels whatever could outlive a crash. */
  readonly key: string;
  /** The process instance that answers for the run, and names its folder. `sweep` asks whether it still lives. */
  readonly owner: string;
  readonly command: readonly [string, ...string[]];
  readonly workdir: string;
  /** Added to a bare environment with PATH, HOME and LANG. Nothing of the host's gets in. */
  readonly env: Readonly<Record<string, string>>;
  readonly mounts: readonly Mount[];
  readonly network: 'none' | 'proxy' | 'direct';
  readonly services?: readonly LoopbackService[];
  /** Whether it gets the GPUs that the settings name, if they name any. */
  readonly gpus?: boolean;
  readonly timeoutMs: number;
  /** Kills the sandbox; the run then ends as `aborted`. */
  readonly signal?: AbortSignal;
  readonly onOutput?: (chunk: Buffer, stream: 'stdout' | 'stderr') => void;
}

export interface RunResult {
  readonly ended: 'exited' | 'timed-out' | 'aborted';
  /** As a shell reports it: 127 for no such command, 128 + N for signal N. Null unless it exited. */
  readonly exitCode: number | null;
  readonly seconds: number;
  /** The memory limit in bytes, if the system killed a process for passing it. */
  readonly outOfMemory?: number;
  /** Where it asked the egress proxy to go. */
  readonly hosts: readonly Contact[];
}

export type RuntimeName = 'docker' | 'podman' | 'apptainer' | 'bubblewrap';

/** One limit in words. Where none is set there is nothing to fall short of, so it counts as enforced. */
export type Limit = {
  readonly name: 'memory' | 'cpus' | 'processes' | 'time' | 'gpus';
  readonly value: string;
} & (
  | { readonly enforced: true; readonly how: string }
  | { readonly enforced: false; readonly remedy: string }
);

export interface Sandbox {
  readonly runtime: RuntimeName;
  /** The image's digest; null when the sandbox shows the host's system folders. */
  readonly image: string | null;
  /** How many GPUs a run gets if it asks for them. */
  readonly gpus: number;
  readonly limits: readonly Limit[];

  /**
   * Runs one command in a fresh sandbox, and resolves once every process in it is dead. A command
   * that fails is a result. A sandbox that cannot start is an error.
   */
  run(spec: RunSpec): Promise<RunResult>;

  /** Removes what this lab's dead processes left running. */
  sweep(isAlive: (owner: string) => Promise<boolean>): Promise<void>;
}
