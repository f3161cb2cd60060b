import { isDeepStrictEqual } from 'node:util';
import {
  explain,
  isRefusal,
  LAYOUT,
  type Blobs,
  type JobRequest,
  type Tree,
} from '@replab/contracts';
import { MAX_OUTPUT_BYTES, type Witnessed } from '@replab/evidence';
import { jobUse, type Job, type Replication } from '@replab/replication';
import { getTree, putFile, putTree, readFile } from '@replab/workspace';
import { commandLine } from '../bench.ts';
import type { Site, SiteFile, Trial } from './site.ts';

const NOT_THE_CODES_FAULT = ['NODE_FAIL', 'BOOT_FAIL', 'PREEMPTED', 'LOST'];

/** Thrown when verification can go no further until these jobs have run. */
export class JobsNeeded extends Error {
  constructor(readonly jobs: JobRequest[]) {
    super('Verification waits for jobs.');
  }
}

/**
 * Runs reproduce.sh as jobs, which may take days. So nothing waits: a run is looked up among the jobs
 * that have ended, or else asked for, and verification starts over and gets one step further each time.
 * Jobs are matched by their files and variables, so an unchanged run is never paid for twice.
 */
export class ClusterSite implements Site {
  readonly name = 'cluster';
  readonly wasOnline = false;
  readonly files: ReadonlyMap<string, SiteFile>;
  /** The ends of the logs of the clean runs that failed. */
  log = '';

  constructor(
    private readonly blobs: Blobs,
    private readonly state: Replication,
    private readonly tree: Tree,
    private readonly outputs: string[],
  ) {
    this.files = new Map([...tree].map(([path, entry]) => [path, { size: entry.size, entry }]));
  }

  comesToExist(): boolean {
    return false;
  }

  placesOf(input: string): Promise<string[]> {
    return Promise.resolve([input]);
  }

  read(path: string): Promise<Uint8Array | undefined> {
    return readFile(this.blobs, this.tree, path);
  }

  async run(trials: readonly Trial[]): Promise<Witnessed[]> {
    const runs: Witnessed[] = [];
    const needed: JobRequest[] = [];
    for (const trial of trials) {
      const rerun = await this.rerunFor(trial);
      const [job, earlier] = this.state.jobs.filter((past) => this.answers(past, rerun)).reverse();
      const isOwedRetry = job && !earlier && NOT_THE_CODES_FAULT.includes(job.state);
      if (job && !(isOwedRetry && !this.state.closing)) runs.push(await this.witness(trial, job));
      else needed.push({ script: LAYOUT.reproduce, outputs: this.outputs, rerun });
    }
    if (needed.length > 0 && !this.state.closing) throw new JobsNeeded(needed);
    return runs;
  }

  private async rerunFor({ env, replaced, isClean }: Trial) {
    const tree = new Map(this.tree);
    for (const [path, content] of replaced ?? []) {
      tree.set(path, content instanceof Uint8Array ? await putFile(this.blobs, content) : content);
    }
    return {
      tree: await putTree(this.blobs, tree),
      env: { ...env, REPLAB_EVIDENCE: 'cluster' },
      control: !isClean,
    };
  }

  /** After a session, what failed is tried again. */
  private answers({ rerun, outputs, state, end }: Job, wanted: JobRequest['rerun']): boolean {
    const lastSession = this.state.sessions.at(-1)?.start ?? 0;
    return (
      end !== null &&
      isDeepStrictEqual(rerun, wanted) &&
      this.outputs.every((output) => outputs.includes(output)) &&
      (state === 'COMPLETED' || end.number > lastSession)
    );
  }

  private async witness({ id, control, changed, isClean }: Trial, job: Job): Promise<Witnessed> {
    const { label, state, end, submission } = job;
    const failure =
      state === 'COMPLETED'
        ? undefined
        : `Job ${label} ended as ${state}; its log is ${LAYOUT.jobLog(label)}. ${end?.note ?? ''}`.trim();
    if (failure && isClean) this.log += `[replab] ${failure}\n${end?.log_tail ?? ''}`;
    const written = new Map<string, Uint8Array>();
    const run: Witnessed = {
      ...{ id, site: this.name, command: commandLine(LAYOUT.reproduce, job.rerun?.env) },
      ...{ control, changed, failure, seconds: jobUse(job).seconds },
      job: { id: label, place: submission?.cluster ?? 'local', image: submission?.image ?? null },
      ...{ outputs: [], refused: [], written },
    };
    const committed = await getTree(this.blobs, this.state.tree);
    for (const path of failure ? [] : this.outputs) {
      const file = LAYOUT.rerunOutput(job.id, path);
      try {
        const bytes = await readFile(this.blobs, committed, file, MAX_OUTPUT_BYTES);
        const sha256 = committed.get(file)?.digest;
        if (!bytes || !sha256) continue;
        written.set(path, bytes);
        run.outputs.push({ path, sha256, file });
      } catch (error) {
        if (!isRefusal(error, 'too-large')) throw error;
        run.refused.push({ path, reason: explain(error) });
      }
    }
    return run;
  }
}
