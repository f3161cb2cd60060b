import { join, relative } from 'node:path';
import { acceptedWords, answerWords } from '@replab/bench';
import { oneLine, plural, shellWord } from '@replab/contracts';
import { predictionInterval } from '@replab/evidence';
import type { Context } from '../../context.ts';
import type { JsonOption } from '../../options.ts';
import type { Answered } from './checks.ts';
import type { Made } from './make-task.ts';

interface Added extends Made {
  readonly tasks: string;
  readonly capsules: string;
  readonly filled: boolean;
  /** Where the capsule that it replaced now is. */
  readonly aside: string | null;
}

export function report({ out, notice }: Context, added: Added, { json }: JsonOption): void {
  const { task, draft, answered, warnings, environment, filled, aside } = added;
  const { capsule_id: id, expected_files: expected } = task;
  const { runtime, image } = environment.sandbox;
  for (const { claim, reason } of draft.leftOut)
    notice(`The claim ${claim} is left out: ${reason}.`);
  if (aside) notice(`The capsule that was there is now ${shown(aside)}.`);
  for (const note of [...warnings, ...draft.notes]) notice(note);
  if (json) {
    out.json({
      ...{ task, tasks: added.tasks, capsules: added.capsules, results_filled: filled },
      sandbox: { runtime, image, own_image: environment.isOwnImage },
      ...{ left_out: draft.leftOut, warnings, notes: draft.notes },
    });
    return;
  }
  const [tasks, capsules] = [shown(added.tasks), shown(added.capsules)];
  const results = shown(join(added.capsules, id, 'results'));
  out.print(
    `Added ${id} to ${tasks}, with ${plural(answered.length, 'question')} and ${plural(expected.length, 'expected file')}.`,
    '',
    ...answered.flatMap((question) => [
      out.hang('  ', oneLine(question.ask, 1000)),
      out.hang('    ', out.style('bold', answersWords(question))),
    ]),
    '',
    ...(filled ? [`The first run's results are in ${results}, for the easy level.`] : []),
    `Try it: replab bench run ${tasks} --capsules ${capsules} --task ${id} --level hard`,
  );
}

function answersWords({ answers }: Answered): string {
  const [first = ''] = answers;
  if (typeof first !== 'number' || new Set(answers).size === 1) {
    return `${answerWords(first)} in every run`;
  }
  const accepted = acceptedWords(predictionInterval(answers.map(Number), 0), first);
  return `${answers.map(answerWords).join(', ')}; ${accepted} will pass`;
}

/** As it would be typed here. */
function shown(path: string): string {
  const near = relative('.', path) || '.';
  return shellWord(oneLine(near.startsWith('../') ? path : near, 4096));
}
