import {
  changesBetween,
  explain,
  isRefusal,
  isWithin,
  LAYOUT,
  tail,
  type Blobs,
  type Tree,
} from '@replab/contracts';
import type { Assignment, Lab } from '@replab/host';
import type { Job } from '@replab/replication';
import type { Decide } from '@replab/replication-store';
import { capture, getTree, putFile, type Capture } from '@replab/workspace';
import { Bench, LOG_TAIL_LENGTH } from './bench.ts';

/** Runs a job in a sandbox on this machine. It has no GPU, so it is charged no GPU-hours. */
export async function runLocalJob(lab: Lab, assignment: Assignment, job: Job): Promise<Decide> {
  const { blobs } = lab.bus;
  const before = await getTree(blobs, assignment.state.tree);
  const bench = await Bench.of(lab, assignment, before, lab.settings.jobs.timeout_minutes);
  const setUp = await bench.setUp();
  const { network } = lab.settings.sandbox;
  const run = setUp?.failure ? setUp : await bench.run(job.script, { network });

  const { tree, dropped } = await collect(blobs, bench, before, job.outputs);
  const unwritten = job.outputs.filter(
    (output) =>
      ![...tree.keys(), ...dropped.map(({ path }) => path)].some((path) =>
        isWithin(path, new Set([output])),
      ),
  );
  const log = bench.log.text();
  const changes = new Map(changesBetween(before, tree));
  changes.set(LAYOUT.jobLog(job.id), await putFile(blobs, log));
  const data = {
    start: assignment.start,
    job: job.id,
    state: run.timedOut ? 'TIMEOUT' : run.failure ? 'FAILED' : 'COMPLETED',
    exit_code: run.exitCode,
    seconds: bench.seconds,
    gpu_hours: 0,
    log_tail: tail(log, LOG_TAIL_LENGTH),
    missing: [...dropped, ...unwritten.map((path) => ({ path, reason: 'it was not written' }))],
  };
  return () => ({ type: 'job.finished', data, changes });
}

async function collect(blobs: Blobs, bench: Bench, base: Tree, only: string[]): Promise<Capture> {
  try {
    return await capture(blobs, bench.workspace, { base, only });
  } catch (error) {
    if (!isRefusal(error, 'too-large')) throw error;
    return { tree: base, dropped: only.map((path) => ({ path, reason: explain(error) })) };
  }
}
