import {
  changesBetween,
  explain,
  isRefusal,
  isWithin,
  LAYOUT,
  tail,
  type Tree,
} from '@replab/contracts';
import type { Assignment, Lab } from '@replab/host';
import type { Job } from '@replab/replication';
import type { Decide } from '@replab/replication-store';
import { capture, getTree, putFile, type Capture } from '@replab/workspace';
import { Bench, LOG_TAIL_LENGTH } from './bench.ts';

/** Runs a job in a sandbox on this machine. It is charged for the GPUs that the settings give it. */
export async function runLocalJob(lab: Lab, assignment: Assignment, job: Job): Promise<Decide> {
  const { blobs } = assignment;
  const before = await getTree(blobs, assignment.state.tree);
  const bench = await Bench.of(lab, assignment, before, lab.settings.jobs.timeout_minutes);
  const setUp = await bench.setUp();
  const { network } = lab.settings.sandbox;
  const run = setUp?.failure ? setUp : await bench.run(job.script, { network });

  const { tree, dropped } = await collect(assignment, bench, before, job.outputs);
  const changes = new Map(changesBetween(before, tree));
  const touched = [...changes.keys(), ...dropped.map(({ path }) => path)];
  const unwritten = job.outputs
    .filter((output) => !holdsAny(output, touched))
    .map((path) => ({
      path,
      reason: holdsAny(path, [...before.keys()])
        ? 'it is as it was before the job'
        : 'it was not written',
    }));
  const log = bench.log.text();
  changes.set(LAYOUT.jobLog(job.id), await putFile(blobs, log));
  const data = {
    start: assignment.start,
    job: job.id,
    state: run.timedOut ? 'TIMEOUT' : run.failure ? 'FAILED' : 'COMPLETED',
    exit_code: run.exitCode,
    seconds: bench.seconds,
    gpu_hours: ((await lab.sandbox()).gpus * bench.seconds) / 3600,
    hosts: bench.hosts,
    log_tail: tail(log, LOG_TAIL_LENGTH),
    missing: [...dropped, ...unwritten],
  };
  return () => ({ type: 'job.finished', data, changes });
}

function holdsAny(output: string, paths: readonly string[]): boolean {
  const place = new Set([output]);
  return paths.some((path) => isWithin(path, place));
}

async function collect(
  { blobs, secrets }: Assignment,
  bench: Bench,
  base: Tree,
  only: string[],
): Promise<Capture> {
  try {
    return await capture(blobs, bench.workspace, { base, only, accept: secrets.objectToPath });
  } catch (error) {
    if (!isRefusal(error, 'too-large')) throw error;
    return { tree: base, dropped: only.map((path) => ({ path, reason: explain(error) })) };
  }
}
