import { applyChanges, isTreePath, LAYOUT, tail, type TreeEntry } from '@replab/contracts';
import { OUTPUTS_FOLDER, overallResult } from '@replab/evidence';
import { LOG_TAIL_LENGTH, renderPdfs, verdictFiles, type Assignment, type Lab } from '@replab/host';
import type { Decide } from '@replab/replication-store';
import { getTree, putFile } from '@replab/workspace';
import { premisesOf } from '../premises.ts';
import { JobsNeeded } from './cluster-site.ts';
import { measureClaims, type Measured } from './measure-claims.ts';
import { CONTROLS_FOLDER } from './sandbox-site.ts';

/** Measures the claims, and gives the decision that commits the verdicts, or asks for the jobs that they need. */
export async function verify(lab: Lab, assignment: Assignment): Promise<Decide> {
  const { state, start } = assignment;
  const wanted = { claims: state.claims, limitMinutes: lab.settings.verification.timeout_minutes };
  try {
    const measured = await measureClaims(await premisesOf(lab, assignment), state, wanted);
    return await conclude(lab, assignment, measured);
  } catch (error) {
    if (!(error instanceof JobsNeeded)) throw error;
    return () => ({ type: 'verification.deferred', data: { start, jobs: error.jobs } });
  }
}

async function conclude(lab: Lab, assignment: Assignment, measured: Measured): Promise<Decide> {
  const { blobs } = lab.bus;
  const { state, start, key, signal, secrets } = assignment;
  const { measurements, trail, runs, logs, hosts } = measured;
  const result = overallResult(state.claims, measurements);
  const verdicts = { result, measurements, claims: state.claims, tree: state.tree };

  const files = await verdictFiles(blobs, state, verdicts);
  files.set(LAYOUT.trail, `${JSON.stringify(secrets.scrubData(trail), null, 2)}\n`);
  files.set(LAYOUT.reproduceLog, logs.clean);
  if (logs.controls) files.set(LAYOUT.controlsLog, logs.controls);
  for (const { outputs, written } of runs) {
    for (const { path, file } of outputs) {
      if (isTreePath(file)) files.set(file, written.get(path) ?? '');
    }
  }
  const before = await getTree(blobs, state.tree);
  const changes = new Map<string, TreeEntry | null>();
  const earlier = [OUTPUTS_FOLDER, CONTROLS_FOLDER, LAYOUT.controlsLog];
  for (const path of before.keys()) {
    if (earlier.some((prefix) => path.startsWith(prefix))) changes.set(path, null);
  }
  for (const [path, content] of files) changes.set(path, await putFile(blobs, content));

  const after = applyChanges(before, changes);
  const { unrendered, ...pdfs } = await renderPdfs(lab, { state, before, after, key, signal });
  const log_tail = tail(logs.clean, LOG_TAIL_LENGTH);
  return () => ({
    type: 'verification.finished',
    data: { start, hosts, result, measurements, log_tail, unrendered },
    changes: new Map([...changes, ...pdfs.changes]),
  });
}
