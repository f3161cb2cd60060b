import {
  changesBetween,
  decodeText,
  isRenderedPdf,
  LAYOUT,
  MAX_DELIVERABLE_BYTES,
  Refusal,
  type Claim,
  type PathProblem,
  type TreeChanges,
} from '@replab/contracts';
import { parseClaims } from '@replab/evidence';
import { isLitter } from '@replab/git-archivist';
import { renderPdfs, secretsOf, type Lab } from '@replab/host';
import type { Replication } from '@replab/replication';
import { capture, getTree, readFile } from '@replab/workspace';

export interface PlanEdits {
  readonly edited: string[];
  /** Present if the claims file is among them. */
  readonly claims: Claim[] | undefined;
  /** The edited files, and their PDFs. */
  readonly changes: TreeChanges;
  readonly unrendered: readonly PathProblem[];
}

export function isPlanFile(path: string): boolean {
  return path.startsWith('plan/') && !isRenderedPdf(path) && !isLitter(path);
}

/** Checks and stores what a human changed at those paths in the project's folder. */
export async function takePlanEdits(
  lab: Lab,
  state: Replication,
  paths: readonly string[],
): Promise<PlanEdits> {
  const blobs = (await secretsOf(lab, state)).guard(lab.bus.blobs);
  const folder = lab.home.project(state.name);
  const before = await getTree(blobs, state.tree);
  const { tree: after, dropped } = await capture(blobs, folder, { base: before, only: paths });
  const [problem] = dropped;
  if (problem) {
    const message = `${problem.path} cannot be stored: ${problem.reason}.`;
    throw new Refusal('bad-input', message, 'Move it out of plan/, and approve again.');
  }

  const changes = changesBetween(before, after);
  let claims;
  for (const path of [LAYOUT.plan, LAYOUT.workplan, LAYOUT.claims]) {
    if (!changes.has(path)) continue;
    const bytes = await readFile(blobs, after, path, MAX_DELIVERABLE_BYTES);
    if (!bytes || !decodeText(bytes).trim()) {
      const remedy = `Get it back with \`git checkout ${path}\` in ${folder}.`;
      throw new Refusal('bad-input', `${path} is ${bytes ? 'empty' : 'missing'}.`, remedy);
    }
    if (path === LAYOUT.claims) claims = parseClaims(bytes);
  }

  const pdfs = await renderPdfs(lab, { state, before, after, key: `${state.id}-${state.number}` });
  const all = new Map([...changes, ...pdfs.changes]);
  return { edited: [...changes.keys()], claims, changes: all, unrendered: pdfs.unrendered };
}
