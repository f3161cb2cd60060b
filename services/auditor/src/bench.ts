import { lstat, mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import {
  formatBytes,
  LAYOUT,
  parentsOf,
  plural,
  type Contact,
  type Settings,
  type Tree,
} from '@replab/contracts';
import {
  grantedSecrets,
  INSTANCE,
  MAX_LOG_BYTES,
  scriptHead,
  type Assignment,
  type Lab,
} from '@replab/host';
import { mergeHosts } from '@replab/replication';
import { OutputBuffer, SCRIPT_HEAD_BYTES, scriptCommand } from '@replab/sandbox';
import { checkout, removeFolder } from '@replab/workspace';

/** What one script leaves in these, the next one finds. */
const FOLDERS = { workspace: '/workspace', scratch: '/scratch', home: '/home/agent' };

export interface ScriptRun {
  readonly exitCode: number | null;
  readonly timedOut: boolean;
  /** A sentence on why it did not succeed, if it did not. */
  readonly failure: string | undefined;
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
  readonly log = new OutputBuffer(MAX_LOG_BYTES);
  seconds = 0;
  hosts: Contact[] = [];
  private runs = 0;

  private constructor(
    private readonly lab: Lab,
    private readonly assignment: Assignment,
    private readonly tree: Tree,
    private readonly limitMinutes: number,
  ) {
    this.workspace = join(assignment.folder, 'workspace');
    this.scratch = join(assignment.folder, 'scratch');
  }

  /** The limit is on all its scripts together. */
  static async of(lab: Lab, assignment: Assignment, tree: Tree, limitMinutes: number) {
    const bench = new Bench(lab, assignment, tree, limitMinutes);
    await bench.layOut();
    return bench;
  }

  /** Throws away all that scripts have left. */
  async startAfresh(): Promise<void> {
    this.log.append('[replab] Trying again with an empty $REPLAB_SCRATCH.\n');
    for (const name of Object.keys(FOLDERS)) await removeFolder(join(this.assignment.folder, name));
    await this.layOut();
  }

  /** Runs setup.sh, if there is one, with the replication's secrets and whatever network the lab allows. */
  async setUp(): Promise<ScriptRun | undefined> {
    const { network } = this.lab.settings.sandbox;
    if (!this.tree.has(LAYOUT.setup)) return undefined;
    return this.run(LAYOUT.setup, { network, secrets: grantedSecrets(this.assignment) });
  }

  async run(script: string, { network, env, secrets }: ScriptOptions): Promise<ScriptRun> {
    const { key, folder, signal, state } = this.assignment;
    const variables = Object.entries(env ?? {}).map((pair) => `${pair.join('=')} `);
    this.log.append(`$ ${variables.join('')}${script}\n`);
    this.lab.bus.activity.tell(state.name, `${variables.join('')}${script}`);
    const entry = this.tree.get(script);
    if (!entry) return this.ended({ exitCode: null, timedOut: false }, `There is no ${script}.`);

    const head = await scriptHead(this.lab.bus.blobs, this.tree, script);
    const scrubber = () => this.assignment.secrets.scrubber();
    const scrubbers = { stdout: scrubber(), stderr: scrubber() };
    const { ended, exitCode, seconds, hosts, outOfMemory } = await (
      await this.lab.sandbox()
    ).run({
      key: `${key}-${++this.runs}`,
      owner: INSTANCE,
      // The system itself has to start a link.
      command: head ? scriptCommand(script, head.subarray(0, SCRIPT_HEAD_BYTES)) : [`./${script}`],
      workdir: FOLDERS.workspace,
      env: { ...secrets, ...env, REPLAB_SCRATCH: FOLDERS.scratch },
      mounts: Object.entries(FOLDERS).map(([name, target]) => ({
        source: join(folder, name),
        target,
        writable: true,
      })),
      network,
      gpus: true,
      timeoutMs: Math.max(this.limitMinutes * 60 - this.seconds, 0) * 1000,
      signal,
      onOutput: (chunk, stream) => this.log.append(scrubbers[stream].push(chunk)),
    });
    for (const rest of Object.values(scrubbers)) this.log.append(rest.end());
    signal.throwIfAborted();
    this.seconds += seconds;
    this.hosts = mergeHosts(this.hosts, hosts);
    const run = { exitCode, timedOut: ended === 'timed-out' };
    if (run.timedOut) {
      const limit = plural(this.limitMinutes, 'minute');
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
    for (const name of Object.keys(FOLDERS)) await mkdir(join(this.assignment.folder, name));
    await checkout(this.lab.bus.blobs, this.tree, this.workspace);
  }

  private ended(run: Omit<ScriptRun, 'failure'>, failure: string): ScriptRun {
    this.log.append(`\n[replab] ${failure}\n`);
    return { ...run, failure };
  }
}
