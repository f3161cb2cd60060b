import { oneLine, plural, type EventData } from '@replab/contracts';
import { isLitter, ProjectFolder } from '@replab/git-archivist';
import type { Lab } from '@replab/host';
import { objectTo, type Replication } from '@replab/replication';
import type { Context } from './context.ts';
import { settle } from './settle.ts';

const PATHS_NAMED = 5;

export interface OpenDecision {
  readonly state: Replication;
  /** What either decision cites, so that it cannot count for a later opening of the checkpoint. */
  readonly cited: Pick<EventData<'checkpoint.approved'>, 'checkpoint' | 'opened' | 'tree'>;
  /** What the human changed in the folder, comments aside. */
  readonly edited: readonly string[];
}

/** Brings the folder up to date, and refuses unless that checkpoint is open. */
export async function openDecision(
  context: Context,
  lab: Lab,
  name: string,
  checkpoint: string,
): Promise<OpenDecision> {
  const { state, onMain } = await settle(lab, name, context.notice);
  const cited = {
    checkpoint: oneLine(checkpoint, 80),
    opened: state.checkpoint?.opened ?? 0,
    tree: state.tree,
  };
  const objection = objectTo(state, {
    type: 'checkpoint.rejected',
    data: { ...cited, message: '' },
  });
  if (objection) throw objection;
  if (!onMain) {
    context.notice("The project's folder is not on the branch main, so no edit in it is read.");
    return { state, cited, edited: [] };
  }
  const edited = await new ProjectFolder(lab, name, context.notice).editedPaths();
  return { state, cited, edited: edited.filter((path) => !isLitter(path)) };
}

/** Says that edits stay in the folder and reach no agent. */
export function noteUnusedEdits({ notice }: Context, paths: readonly string[]): void {
  if (paths.length === 0) return;
  const rest = paths.length - PATHS_NAMED;
  const named = paths
    .slice(0, PATHS_NAMED)
    .map((path) => oneLine(path))
    .join(', ');
  notice(
    `Your changes to ${named}${rest > 0 ? ` and ${plural(rest, 'more file')}` : ''} stay in the folder, but no agent will see them. The lab takes in only comments/ and, on approval, plan/.`,
  );
}
