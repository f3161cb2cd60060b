import { Gate } from '@replab/checkpoint-gate';
import { oneLine, Refusal, type EventData } from '@replab/contracts';
import { isLitter, ProjectFolder } from '@replab/git-archivist';
import type { Lab } from '@replab/host';
import { objectTo, type Replication } from '@replab/replication';
import { Option } from 'commander';
import { chooseName } from './choose-name.ts';
import type { Context } from './context.ts';
import { firstFew } from './views/words.ts';

const PATHS_NAMED = 5;

export interface OpenDecision {
  readonly state: Replication;
  /** What either decision cites, so that it cannot count for a later opening of the checkpoint. */
  readonly cited: Pick<EventData<'checkpoint.approved'>, 'checkpoint' | 'opened' | 'tree'>;
  /** What the human changed in the folder, comments aside. */
  readonly edited: readonly string[];
}

/** It is not marked as required, so that the refusal can say which checkpoint is open. */
export function phaseOption(): Option {
  const description = "required: plan, final, claims, budget, help, or a phase's id";
  return new Option('--phase <checkpoint>', description);
}

/** Brings the folder up to date, and refuses unless that checkpoint is open. */
export async function openDecision(
  context: Context,
  lab: Lab,
  typed: string | undefined,
  checkpoint: string | undefined,
): Promise<OpenDecision> {
  if (checkpoint === undefined) throw await noCheckpointNamed(lab, typed);
  const name = await chooseName(lab, typed);
  await new Gate(lab).attend(name);
  // Unlike other commands, this one rests on the folder: it is what the human has read.
  const folder = new ProjectFolder(lab, name, context.notice);
  const { state, onMain } = await folder.sync();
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
    const message =
      'A decision is about the files on the branch main, and the folder shows others.';
    throw new Refusal('wrong-state', message, 'Switch to main, and decide again.');
  }
  const edited = await folder.editedPaths();
  return { state, cited, edited: edited.filter((path) => !isLitter(path)) };
}

async function noCheckpointNamed(lab: Lab, typed: string | undefined): Promise<Refusal> {
  // In `replab approve plan`, the word is no name.
  const isName = typed !== undefined && (await lab.store.names()).includes(typed);
  const { name, checkpoint } = await lab.store.load(
    await chooseName(lab, isName ? typed : undefined),
  );
  const remedy = checkpoint
    ? `${name} waits at "${checkpoint.id}": give --phase ${checkpoint.id}.`
    : `${name} has none open.`;
  return new Refusal('bad-usage', 'Name the checkpoint with --phase.', remedy);
}

/** Says that edits stay in the folder and reach no agent. */
export function noteUnusedEdits({ notice }: Context, paths: readonly string[]): void {
  if (paths.length === 0) return;
  const named = firstFew(
    paths.map((path) => oneLine(path)),
    PATHS_NAMED,
    'more file',
  );
  notice(
    `Your changes to ${named} stay in the folder, but no agent will see them. The lab takes in only comments/ and, on approval, plan/.`,
  );
}
