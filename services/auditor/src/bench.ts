import { lstat, mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import {
  formatBytes,
  LAYOUT,
  parentsOf,
  plural,
  shellWord,
  type Contact,
  type Settings,
  type Tree,
} from '@replab/contracts';
import { INSTANCE, JOBS_FOLDER, MAX_LOG_BYTES, scriptHead } from '@replab/host';
import { mergeHosts } from '@replab/replication';
import { OutputBuffer, SCRIPT_HEAD_BYTES, scriptCommand } from '@replab/sandbox';
import { checkout, removeFolder } from '@replab/workspace';
import type { Premises } from './premises.ts';

/** What one script leaves in these, the next one finds. */
const FOLDERS = { workspace: '/workspace', scratch: '/scratch', home: '/home/agent' };
/** Within the premises' folder. */
export const BENCH_FOLDERS = [...Object.keys(FOLDERS), 'jobs'];

export interface ScriptRun {
  readonly exitCode: number | null;
  readonly timedOut: boolean;
  /** A sentence on why it did not succeed, if it did not. */
  readonly failure: string | undefined;
  readonly seconds: number;
}

export interface ScriptOptions {
  readonly network: Settings['sandbox']['network'];
  /** These are shown in the log, and `secrets` are not. */
  readonly env?: Readonly<Record<string, string>>;
  readonly secrets?: Readonly<Record<string, string>>;
}

/** A copy of a project's files on which scripts run one after another, each in a fresh sandbox. */
export class Bench {
  readonly workspace: string;
  readonly scratch: string;
  seconds = 0;
  hosts: Contact[] = [];
  private log = new OutputBuffer(MAX_LOG_BYTES);
  private limit = { minutes: 0, since: 0 };
  private runs = 0;

  private constructor(
    private readonly premises: Premises,
    private readonly tree: Tree,
    private readonly jobs: Tree | undefined,
  ) {
    this.workspace = join(premises.folder, 'workspace');
    this.scratch = join(premises.folder, 'scratch');
  }

  /** `jobs` is shown read-only at /jobs. */
  static async of(premises: Premises, tree: Tree, limitMinutes: number, jobs?: Tree) {
    const bench = new Bench(premises, tree, jobs);
    bench.allow(limitMinutes);
    await bench.layOut();
    return bench;
  }

  /** Sets the limit on all scripts from now on, together. */
  allow(minutes: number): void {
    this.limit = { minutes, since: this.seconds };
  }

  note(sentence: string): void {
    this.log.append(`[replab] ${sentence}\n`);
  }

  /** What has been printed since the last call. */
  takeLog(): string {
    const text = this.log.text();
    this.log = new OutputBuffer(MAX_LOG_BYTES);
    return text;
  }

  /** Throws away all that scripts have left. */
  async startAfresh(): Promise<void> {
    for (const name of BENCH_FOLDERS) await removeFolder(join(this.premises.folder, name));
    await this.layOut();
  }

  /** Runs setup.sh, if there is one, with the replication's secrets and whatever network the lab allows. */
  async setUp(): Promise<ScriptRun | undefined> {
    const { network, grant } = this.premises;
    if (!this.tree.has(LAYOUT.setup)) return undefined;
    return this.run(LAYOUT.setup, { network, secrets: grant() });
  }

  async run(script: string, { network, env, secrets }: ScriptOptions): Promise<ScriptRun> {
    const { key, folder, signal, sandbox, blobs, tell } = this.premises;
    const command = commandLine(script, env);
    this.log.append(`$ ${command}\n`);
    tell(command);
    const entry = this.tree.get(script);
    const never = { exitCode: null, timedOut: false, seconds: 0 };
    if (!entry) return this.ended(never, `There is no ${script}.`);

    const head = await scriptHead(blobs, this.tree, script);
    const scrubber = () => this.premises.secrets.scrubber();
    const scrubbers = { stdout: scrubber(), stderr: scrubber() };
    const { ended, exitCode, seconds, hosts, outOfMemory } = await sandbox.run({
      key: `${key}-${++this.runs}`,
      owner: INSTANCE,
      // The system itself has to start a link.
      command: head ? scriptCommand(script, head.subarray(0, SCRIPT_HEAD_BYTES)) : [`./${script}`],
      workdir: FOLDERS.workspace,
      env: { ...secrets, ...env, REPLAB_SCRATCH: FOLDERS.scratch },
      mounts: Object.entries({ ...FOLDERS, ...(this.jobs && { jobs: JOBS_FOLDER }) }).map(
        ([name, target]) => ({ source: join(folder, name), target, writable: name !== 'jobs' }),
      ),
      network,
      gpus: true,
      timeoutMs: Math.max(this.limit.minutes * 60 + this.limit.since - this.seconds, 0) * 1000,
      signal,
      onOutput: (chunk, stream) => this.log.append(scrubbers[stream].push(chunk)),
    });
    for (const rest of Object.values(scrubbers)) this.log.append(rest.end());
    signal.throwIfAborted();
    this.seconds += seconds;
    this.hosts = mergeHosts(this.hosts, hosts);
    const run = { exitCode, seconds, timedOut: ended === 'timed-out' };
    if (run.timedOut) {
      const limit = plural(this.limit.minutes, 'minute');
      return this.ended(run, `${script} was stopped at the limit of ${limit}.`);
    }
    if (exitCode === 0) return { ...run, failure: undefined };
    return this.ended(
      run,
      outOfMemory
        ? `${script} passed the limit of ${formatBytes(outOfMemory)} of memory.`
        : `${script} exited with status ${exitCode ?? ''}.`,
    );
  }

  /** Removes a path from the workspace, in which a script may have put links that lead out of it. */
  async remove(path: string): Promise<void> {
    for (const parent of parentsOf(path)) {
      const found = await lstat(join(this.workspace, parent)).catch(() => undefined);
      if (!found?.isDirectory()) return;
    }
    await removeFolder(join(this.workspace, path));
  }

  private async layOut(): Promise<void> {
    const { folder, blobs } = this.premises;
    for (const name of BENCH_FOLDERS) await mkdir(join(folder, name));
    await checkout(blobs, this.tree, this.workspace);
    if (this.jobs) await checkout(blobs, this.jobs, join(folder, 'jobs'));
  }

  private ended(run: Omit<ScriptRun, 'failure'>, failure: string): ScriptRun {
    this.log.append(`\n[replab] ${failure}\n`);
    return { ...run, failure };
  }
}

/** As a person would type it. */
export function commandLine(script: string, env: ScriptOptions['env'] = {}): string {
  const settings = Object.entries(env).map(([name, value]) => `${name}=${shellWord(value)}`);
  return [...settings, script].join(' ');
}
