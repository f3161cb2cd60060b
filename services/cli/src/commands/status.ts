import { statusJson, untilStopped, type Lab } from '@replab/host';
import { isOver } from '@replab/replication';
import type { Entry } from '@replab/replication-store';
import { Option, type Command } from 'commander';
import { chooseName, readChosen } from '../choose-name.ts';
import type { Context } from '../context.ts';
import { entryAt } from '../entry-at.ts';
import { follow, type News } from '../follow.ts';
import { replicationCommand, wholeNumber, type JsonOption } from '../options.ts';
import { situationOf, type Situation } from '../situation.ts';
import { statusView } from '../views/status.ts';

interface Options extends JsonOption {
  readonly watch?: boolean;
  readonly at?: number;
}

/** Whether the lab is up, and what is in the folder, can change with no event. */
const LOOK_EVERY_MS = 2_000;

export function status(program: Command, context: Context): void {
  replicationCommand(program, 'status', 'show phase, budgets, jobs, claims and activity')
    .option('--watch', 'show it again after each change, until the end; with --json, one a line')
    .addOption(
      new Option('--at <event>', 'as it stood after that event')
        .argParser(wholeNumber(1))
        .conflicts('watch'),
    )
    .action((typed: string | undefined, options: Options) =>
      context.withLab(async (lab) => {
        if (options.watch) await watch(context, lab, await chooseName(lab, typed), options);
        else await showOnce(context, lab, await readChosen(lab, typed), options);
      }),
    );
}

async function showOnce({ out }: Context, lab: Lab, whole: News, { at, json }: Options) {
  const { entries, state: present } = whole;
  const { name } = present;
  const then = at === undefined || at === present.number ? undefined : entryAt(entries, at, name);
  const past = then && { time: then.event.time, present };
  const situation = await situationOf(lab, then?.after ?? present, { past, history: entries });
  if (json) out.json(withDecisions(situation, entries.slice(0, at)));
  else out.print(statusView(out, situation, entries.slice(0, at)));
}

async function watch({ out }: Context, lab: Lab, name: string, { json }: Options) {
  let entries: readonly Entry[] = [];
  let shown = '';
  await untilStopped(lab, async (signal) => {
    for await (const news of follow(lab, name, signal, LOOK_EVERY_MS)) {
      entries = entries.concat(news.entries);
      const situation = await situationOf(lab, news.state, { history: entries });
      const show = (seen: Situation) =>
        json
          ? JSON.stringify(withDecisions(seen, entries))
          : statusView(out, seen, entries, out.height - 1);
      // A job's running time is news only on a screen that is redrawn.
      const text = show(out.isTerminal && !json ? situation : { ...situation, state: news.state });
      if (text !== shown) {
        if (!json) out.clear();
        out.print(show(situation));
        shown = text;
      }
      if (isOver(news.state)) return;
    }
  });
}

/** Adds who decided each checkpoint, which the state does not hold. */
function withDecisions(situation: Situation, entries: readonly Entry[]) {
  const decisions = entries.flatMap(({ event, after, signerName }) => {
    if (event.type !== 'checkpoint.approved' && event.type !== 'checkpoint.rejected') return [];
    if (after.ignored.at(-1)?.number === event.number) return [];
    const { number, time, actor, data } = event;
    const approved = event.type === 'checkpoint.approved';
    return {
      event: number,
      checkpoint: data.checkpoint,
      approved,
      time,
      actor,
      signer: signerName,
    };
  });
  return { ...statusJson(situation), decisions };
}
