import {
  changesBetween,
  LAYOUT,
  type PathProblem,
  type Tree,
  type TreeChanges,
} from '@replab/contracts';
import { outdatedPdfs } from '@replab/host';
import type { Replication } from '@replab/replication';
import type { Capture } from '@replab/workspace';

const FROZEN = 'frozen claims change only when a session ends; make the change again';

export interface UnfinishedWork {
  readonly changes: TreeChanges;
  readonly kept: number;
  readonly dropped: PathProblem[];
}

/** What to commit of a session that was cut short. Nothing in it counts as a result. */
export function unfinishedWork(
  { frozenIn }: Replication,
  base: Tree,
  { tree, dropped }: Capture,
): UnfinishedWork {
  const changes = new Map(changesBetween(base, tree));
  const thawed = frozenIn !== null && changes.delete(LAYOUT.claims);
  return {
    changes: changes.size > 0 ? new Map([...changes, ...outdatedPdfs(base, tree)]) : changes,
    kept: changes.size,
    dropped: [...dropped, ...(thawed ? [{ path: LAYOUT.claims, reason: FROZEN }] : [])],
  };
}
