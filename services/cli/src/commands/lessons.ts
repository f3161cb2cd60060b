import { oneLine, Refusal } from '@replab/contracts';
import { secretsOf, type Lab } from '@replab/host';
import {
  decideLesson,
  findLesson,
  waitingLessons,
  type Lesson,
  type LessonAct,
  type LessonBook,
  type Rewording,
} from '@replab/replication';
import type { Command } from 'commander';
import type { Context } from '../context.ts';
import { roleFrom } from '../input/role.ts';
import { allProposals } from '../lessons/proposals.ts';
import { lessonJson, lessonLines, lessonsView } from '../lessons/view.ts';
import { jsonOption, QUOTE_WORDS, words, type JsonOption } from '../options.ts';
import { theHuman } from '../the-human.ts';

const ACTS: Record<LessonAct, { description: string; done: string }> = {
  accept: {
    description: 'add lessons to later briefs, or reword one',
    done: 'Accepted. Briefs will now hold:',
  },
  reject: { description: 'drop proposed lessons', done: 'Rejected, and not proposed again:' },
  retire: {
    description: 'take accepted lessons out of briefs',
    done: 'Retired, and left out of briefs:',
  },
};

export function lessons(program: Command, context: Context): void {
  const parent = program
    .command('lessons')
    .description('list what finished replications have taught, and accept or reject it')
    .option('--all', 'also those that were rejected or retired')
    .addOption(jsonOption())
    .configureHelp({ showGlobalOptions: true })
    .allowExcessArguments()
    .action((options: JsonOption & { all?: boolean }, { args: [word] }: Command) => {
      if (word === undefined) return context.withLab((lab) => list(context, lab, options));
      const remedy = 'Give accept, reject or retire, or nothing to list all the lessons.';
      throw new Refusal('bad-usage', `\`replab lessons\` cannot "${oneLine(word, 40)}".`, remedy);
    });

  for (const act of ['accept', 'reject', 'retire'] as const) {
    const command = parent
      .command(act)
      .description(ACTS[act].description)
      .argument('<id...>', 'as `replab lessons` gives it, or its first characters')
      .action((ids: string[], rewording: Rewording) =>
        context.withLab((lab) =>
          decide(context, lab, act, ids, { ...rewording, ...parent.opts<JsonOption>() }),
        ),
      );
    if (act !== 'accept') continue;
    command
      .option('--text <words>', 'your own wording', words('--text'))
      .option('--role <role>', 'whose briefs get it: advisor, ra or reviewer', roleFrom);
  }
}

async function list(context: Context, lab: Lab, { json, all }: JsonOption & { all?: boolean }) {
  const { out, err } = context;
  const book = await lab.lessons.load();
  const decided = [...book.values()].filter(({ status }) => all === true || status === 'accepted');
  const shown = [...waitingLessons(book, await allProposals(lab, context.notice)), ...decided];
  if (json) out.json(shown.map(lessonJson));
  else if (shown.length > 0) out.print(lessonsView(out, shown));
  else if (book.size > 0)
    err.print('No lesson waits or is in use. --all shows those that you dropped.');
  else
    err.print(
      'There is no lesson yet. A finished replication proposes some from its retries and its review.',
    );
}

async function decide(
  context: Context,
  lab: Lab,
  act: LessonAct,
  typed: string[],
  options: Rewording & JsonOption,
) {
  const { out } = context;
  if (options.text !== undefined && typed.length > 1) {
    throw new Refusal('bad-usage', '--text rewords one lesson.', `Give one id. ${QUOTE_WORDS}`);
  }
  const proposals = await allProposals(lab, context.notice);
  const find = (book: LessonBook, id: string) =>
    findLesson([...waitingLessons(book, proposals), ...book.values()], id);

  // A mistake in any id is found before the first is decided.
  const before = await lab.lessons.load();
  const chosen = new Set(typed.map((id) => find(before, id).id));
  for (const id of chosen) decideLesson(before, find(before, id), act, options);
  if (options.text !== undefined)
    await refuseSecrets(lab, options.text, find(before, typed.join()));

  const human = await theHuman(lab);
  const done: Lesson[] = [];
  try {
    for (const id of chosen) {
      const after = await lab.lessons.change(human, (book) =>
        decideLesson(book, find(book, id), act, options),
      );
      done.push(find(after, id));
    }
  } finally {
    // Room may run out after the first few, and those stay decided.
    if (done.length > 0 && options.json) out.json(done.map(lessonJson));
    else if (done.length > 0)
      out.print(ACTS[act].done, ...done.flatMap((lesson) => lessonLines(out, lesson)));
  }
}

async function refuseSecrets(lab: Lab, text: string, { replications }: Lesson): Promise<void> {
  const states = await Promise.all(replications.map((name) => lab.store.find(name)));
  const secrets = [...new Set(states.flatMap((state) => state?.secrets ?? []))];
  (await secretsOf(lab, { secrets })).refuseIn('The lesson', text);
}
