import { cp } from 'node:fs/promises';
import { join } from 'node:path';
import { oneLine, parseSettings, Refusal } from '@replab/contracts';
import type { Lab } from '@replab/host';
import { isImagePath } from '@replab/sandbox';
import { openCapsule } from '@replab/session-runner/capsules';
import { firstFew } from '../../views/words.ts';
import { refuseIfInside } from './checks.ts';
import { questionsOf, type LeftOut } from './claim-questions.ts';
import type { Question, Wording } from './questions.ts';
import type { Source } from './source.ts';
import { writeCapsule } from './write-capsule.ts';

const PATHS_SHOWN = 5;

/** A task that has not been run yet. */
export interface Draft {
  readonly title: string;
  readonly prompt: string;
  readonly questions: readonly Question[];
  readonly leftOut: readonly LeftOut[];
  /** Files and folders in which a number is data, and gives nothing away. */
  readonly data: readonly string[];
  readonly notes: readonly string[];
}

export interface Request {
  readonly wording: Wording;
  /** The real path of the task file. */
  readonly tasks: string;
  /** The folder of capsules in which to write this one. Undefined if it is in its place already. */
  readonly staging: string | undefined;
  readonly signal: AbortSignal;
}

export async function draftFromCapsule(
  lab: Lab,
  { id, parent, name }: Extract<Source, { kind: 'capsule' }>,
  { wording, tasks, staging, signal }: Request,
): Promise<Draft> {
  const { prompt, questions, title = id } = wording;
  if (prompt === undefined || questions.length === 0) {
    throw new Refusal(
      'bad-usage',
      `A task for the capsule ${name} needs ${prompt ? 'a question' : 'a prompt'}.`,
      'Give --questions FILE.toml, or flags such as --prompt "Run fit.py." --ask "Report the slope." --from results/fit.json:slope',
    );
  }
  const { folder } = await openCapsule(lab, parent, name, signal);
  refuseIfInside(folder, wording.path, 'says where the answers are');
  refuseIfInside(folder, tasks, 'is to hold the answers');
  refuseIfInside(folder, staging, 'is to be its copy');
  if (staging) await cp(folder, join(staging, id), { recursive: true, verbatimSymlinks: true });
  return { title, prompt, questions, leftOut: [], data: ['data'], notes: [] };
}

export async function draftFromReplication(
  lab: Lab,
  { id, state, capsules }: Extract<Source, { kind: 'replication' }>,
  { wording, staging = capsules }: Request,
): Promise<Draft> {
  const claims = questionsOf(state.claims, state.verification?.measurements ?? []);
  const { questions, leftOut } =
    wording.questions.length > 0 ? { ...wording, leftOut: [] } : claims;
  if (questions.length === 0) {
    const reasons = leftOut.map(({ claim, reason }) => `${claim}: ${reason}.`);
    throw new Refusal(
      'wrong-state',
      [`${state.name} has no claim that could be a question.`, ...reasons].join(' '),
      'Choose a replication with a claim that was measured in a sandbox.',
    );
  }
  // A Dockerfile cannot start from Apptainer's file, so the default name stands for that.
  const { image } = lab.settings.sandbox;
  const { prompt, humanData, withheld } = await writeCapsule(lab.bus.blobs, state, {
    folder: join(staging, id),
    asked: claims.asked,
    image: isImagePath(image) ? parseSettings().sandbox.image : image,
  });
  const notes = [
    withheld.length > 0 && `Left out or emptied, since they may show results: ${listed(withheld)}.`,
    state.secrets?.length &&
      `A task is granted no secrets, so it runs without ${listed(state.secrets)}.`,
    state.code &&
      "The capsule holds the authors' code, in upstream/. Check its licence before you share it.",
    humanData.length > 0 &&
      `The capsule holds your data: ${listed(humanData)}. Check that you may share it before you share the capsule.`,
  ].filter((note) => typeof note === 'string');
  return {
    ...{ title: wording.title ?? state.paper.title, prompt: wording.prompt ?? prompt },
    ...{ questions, leftOut, data: humanData, notes },
  };
}

function listed(names: readonly string[]): string {
  return firstFew(
    names.map((name) => oneLine(name, 80)),
    PATHS_SHOWN,
    'other',
  );
}
