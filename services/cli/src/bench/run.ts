import { isFinished, type BenchRun } from '@replab/bench';
import { plural, Refusal } from '@replab/contracts';
import { localHuman, untilStopped, type Lab } from '@replab/host';
import { channelOf, checkAgent } from '@replab/session-runner';
import { BenchDesk } from '@replab/session-runner/bench';
import { checkEngine } from '@replab/session-runner/capsules';
import type { Context } from '../context.ts';
import { EXIT, exitCodeForSignal } from '../exit-codes.ts';
import { wakings } from '../follow.ts';
import { checkReportFiles } from '../report-files.ts';
import type { ReportOptions } from './options.ts';
import { Progress } from './progress.ts';
import { reportRun } from './report-run.ts';
import { openRun, readRequest, type Asking } from './request.ts';
import { hasRunner, reschedule } from './schedule.ts';
import { readTaskFile } from './task-file.ts';

export interface RunOptions extends Asking, ReportOptions {
  readonly every?: number;
}

/** The whole of `replab bench run`. */
export async function runBench(context: Context, typed: string, options: RunOptions) {
  const file = await readTaskFile(typed);
  await checkReportFiles(options);
  await context.withLab(async (lab) => {
    const request = await readRequest(context, lab, file, options);
    const isAble = await canWorkHere(lab, request);
    const { name, run, isNew } = await openRun(lab, request, options.name);
    const total = request.selected.length * request.repeat;
    const standing = isNew
      ? plural(total, 'attempt')
      : `going on after ${run.attempts.length} of ${plural(total, 'attempt')}`;
    context.err.print(`Run ${name}: ${standing}, at the ${request.level} level.`);
    if (options.every !== undefined) await reschedule(context, lab, name, options.every);
    await lab.benches.change(name, { actor: localHuman() }, (now) =>
      (now?.halt ?? now?.outage) ? { type: 'bench.resumed', data: {} } : undefined,
    );

    const signal = await untilStopped(lab, (stopped) =>
      attend(context, lab, { name, run, isAble }, stopped),
    );
    const last = (await lab.benches.load(name)) ?? run;
    if (signal) {
      const rest = (await hasRunner(lab, request))
        ? `The lab goes on; \`replab bench cancel ${name}\` stops it`
        : 'The same command goes on from there';
      context.notice(
        `Stopped after ${last.attempts.length} of ${plural(total, 'attempt')}. ${rest}.`,
      );
      context.exitCode = exitCodeForSignal(signal);
      return;
    }
    if (last.halt !== null && !isFinished(last)) {
      throw new Refusal('machine-lacks', last.halt, 'Then the same command goes on from there.');
    }
    await reportRun(context, lab, name, options);
    if (last.isCancelled) context.exitCode = EXIT.work;
  });
}

/** Refuses unless this machine can make the attempts, or a runner is up that may. */
async function canWorkHere(lab: Lab, request: BenchRun['request']): Promise<boolean> {
  try {
    checkAgent(lab, request.agent);
    await lab.sandbox();
  } catch (error) {
    if (error instanceof Refusal && (await hasRunner(lab, request))) return false;
    throw error;
  }
  if (request.level === 'medium') await checkEngine(lab);
  return true;
}

/** Shows the run's progress, and works on it, until it can go no further. */
async function attend(
  context: Context,
  lab: Lab,
  { name, run, isAble }: { name: string; run: BenchRun; isAble: boolean },
  signal: AbortSignal,
): Promise<void> {
  const { activity } = lab.bus;
  const progress = new Progress(context, run);
  activity.listen(channelOf(name), (line) => progress.hear(line));
  activity.listenForNotices(channelOf(name), context.notice);
  const onError = context.noticeRetry;
  const desk = isAble ? await BenchDesk.open({ lab, only: name, onError }) : undefined;
  try {
    for await (const _ of wakings(lab, { kind: 'bench', name }, signal)) {
      const now = (await lab.benches.load(name)) ?? run;
      progress.show(now);
      if (isFinished(now) || now.isCancelled || (now.halt !== null && now.holds.length === 0))
        return;
    }
  } finally {
    await desk?.close();
    context.err.passing('');
  }
}
