import { randomUUID } from 'node:crypto';
import { fileURLToPath } from 'node:url';
import { formatBytes, type Installed, type Language } from '@replab/contracts';
import { INSTANCE } from '@replab/host';
import { OutputBuffer, type Mount } from '@replab/sandbox';
import type { Workplace } from '../workplace.ts';
import { excerptOf, labsFault, unbuilt, type Outcome } from './blame.ts';
import { failure, noNetwork } from './failures.ts';

/** Where a sandbox sees an environment, both as it is built and as it is used. */
export const ROOT = '/opt/replab/environment';
/** The tools' downloads. They are this build's own, and inside its folder so that they can be hard-linked. */
export const DOWNLOADS = 'downloads';
export const SCRIPTS = '/opt/replab/resolve';

const SCRIPTS_ON_HOST = fileURLToPath(new URL('../../../resolve', import.meta.url));
const MAX_OUTPUT_BYTES = 512 * 1024;

export type Command = readonly [string, ...string[]];

/** Runs the steps of one build, each in a sandbox, and gathers what they add to the environment. */
export class Workshop {
  readonly env: Record<string, string> = {};
  readonly path: string[] = [];
  readonly interpreters: Partial<Record<Language, string>> = {};
  readonly installed: Installed[] = [];
  /** Programs of the lab's that the steps may use. */
  readonly lent: Mount[] = [];
  private readonly deadline: number;

  constructor(
    readonly place: Omit<Workplace, 'folder' | 'cache'>,
    readonly folder: string,
  ) {
    this.deadline = performance.now() + place.settings.audit.resolve_minutes * 60_000;
  }

  /** A step with no network that has to succeed. It gives the lines printed, split at tabs. */
  async ask(what: string, command: Command): Promise<string[][]> {
    const outcome = await this.run(what, command);
    if (outcome.exitCode !== 0) throw unbuilt(what, excerptOf(outcome));
    return rowsOf(outcome);
  }

  /** A step with the lab's network. A failure is thrown if it is the lab's, and else is a result. */
  fetch(what: string, command: Command, env: Record<string, string> = {}): Promise<Outcome> {
    const { network } = this.place.settings.sandbox;
    if (network === 'none') throw noNetwork(what);
    return this.run(what, command, network, env);
  }

  async run(
    what: string,
    command: Command,
    network: 'none' | 'proxy' | 'direct' = 'none',
    env: Record<string, string> = {},
  ): Promise<Outcome> {
    const { sandbox, settings, key, signal } = this.place;
    const [stdout, log] = [new OutputBuffer(MAX_OUTPUT_BYTES), new OutputBuffer(MAX_OUTPUT_BYTES)];
    const path = this.path.map((folder) => `${folder}:`).join('');
    const result = await sandbox.run({
      key: `${key}-resolve-${randomUUID().slice(0, 8)}`,
      owner: INSTANCE,
      command: ['/bin/sh', '-c', 'PATH="$1$PATH"; shift; exec "$@"', 'sh', path, ...command],
      workdir: '/tmp',
      env: { ...this.env, ...env, NO_COLOR: '1', REPLAB_SCRATCH: `${ROOT}/${DOWNLOADS}` },
      mounts: [
        { source: this.folder, target: ROOT, writable: true },
        { source: SCRIPTS_ON_HOST, target: SCRIPTS, writable: false },
        ...this.lent,
      ],
      network,
      timeoutMs: Math.max(this.deadline - performance.now(), 0),
      signal,
      onOutput(chunk, stream) {
        log.append(chunk);
        if (stream === 'stdout') stdout.append(chunk);
      },
    });
    signal.throwIfAborted();
    const outcome = { ...result, stdout: stdout.text(), log: log.text() };
    if (result.exitCode === 0) return outcome;

    const fault = labsFault(what, outcome);
    if (fault) throw fault;
    if (result.ended === 'timed-out') {
      throw failure(
        'timeout',
        `The environment was not ready within ${settings.audit.resolve_minutes} minutes. It had got as far as ${what}.`,
        'Pin versions that come ready built, or raise resolve_minutes under [audit] in replab.toml.',
        excerptOf(outcome),
      );
    }
    if (result.outOfMemory) {
      throw failure(
        'out-of-memory',
        `Installing ${what} took more than ${formatBytes(result.outOfMemory)} of memory.`,
        'Pin versions that come ready built, or raise memory under [sandbox] in replab.toml.',
        excerptOf(outcome),
      );
    }
    return outcome;
  }

  record(from: Installed['from'], versions: Iterable<readonly [string, string]>): void {
    for (const [name, version] of versions) this.installed.push({ from, name, version });
  }
}

export function rowsOf({ stdout }: Outcome): string[][] {
  return stdout
    .split('\n')
    .filter(Boolean)
    .map((line) => line.split('\t'));
}

/** Reads rows of a name and a version, and passes over anything else that a package printed. */
export function versionsIn(rows: readonly string[][]): Map<string, string> {
  return new Map(rows.flatMap(([name, version]) => (name && version ? [[name, version]] : [])));
}
