import { oneLine } from '@replab/contracts';
import {
  isSuspended,
  localHuman,
  pidOf,
  untilStopped,
  type Lab,
  type StopSignal,
} from '@replab/host';
import { openLog } from '@replab/host/nest';
import { isAtRest, outageOf, type Replication } from '@replab/replication';
import { isNews } from '@replab/replication-store';
import type { Context } from './context.ts';
import { residents, serviceLogFile, startResident } from './embedded/residents.ts';
import { Understudy } from './embedded/understudy.ts';
import { follow } from './follow.ts';
import { eventLines, localTime, waitingWords } from './views/timeline.ts';

/** How long a cluster that could not be used gets to answer, before that is told again. */
const RETRY_PATIENCE_MS = 8_000;

export interface DriveOptions {
  readonly daemon?: boolean;
  readonly maxSessions?: number;
}

/** Keeps a replication going until a human is needed. Gives the signal that cut it short, if any. */
export async function drive(
  context: Context,
  lab: Lab,
  replication: Replication,
  { daemon, maxSessions }: DriveOptions,
): Promise<StopSignal | undefined> {
  const { name } = replication;
  const log = openLog(await serviceLogFile(lab.home));
  const onError = context.noticeRetry;
  const understudy = new Understudy({ lab, log, only: name, onError }, replication);
  const isCovered = await understudy.check(context.notice);

  const request = { type: 'run.requested', data: { max_sessions: maxSessions ?? null } } as const;
  const { number } = await lab.store.change(name, { actor: localHuman() }, (state) =>
    state.end && !state.stall ? undefined : request,
  );
  if (daemon) {
    const resident = (await residents(lab.home)).find(({ only = name }) => only === name);
    const pid = resident && isCovered ? resident.pid : await startResident(lab.home, lab.env, name);
    context.notice(`Process ${pid} runs ${name} in the background. \`replab down\` stops it.`);
    return undefined;
  }
  return untilStopped(lab, (stopped) =>
    understudy.during((failed) =>
      showProgress(context, lab, name, number, AbortSignal.any([stopped, failed])),
    ),
  );
}

async function showProgress(
  { err, notice }: Context,
  lab: Lab,
  name: string,
  since: number,
  signal: AbortSignal,
): Promise<void> {
  const began = performance.now();
  let [showing, hasStalled] = [true, false];
  lab.bus.activity.listenForNotices(name, (message) => notice(oneLine(message, 1000)));
  lab.bus.activity.listen(name, (line) => {
    if (showing) err.passing(`${' '.repeat(20)}${oneLine(line)}`);
  });
  for await (const { entries, state } of follow(lab, name, signal, RETRY_PATIENCE_MS / 4)) {
    // Work that another process began before this one looked is still news.
    const fresh = entries.filter(
      ({ event }) => event.number > since || event.number === state.work?.hold?.start,
    );
    for (const entry of fresh.filter(isNews)) {
      err.print(...eventLines(err, entry, localTime(entry.event.time).slice(-8)));
    }
    const outage = fresh.length > 0 && outageOf(state);
    if (outage) err.print(err.hang(' '.repeat(20), err.style('dim', waitingWords(outage))));
    const holder = state.work?.hold?.instance;
    if (holder && isSuspended(holder)) {
      notice(
        `Process ${pidOf(holder)} has this work, and is suspended. Continue it with \`fg\`, or end it.`,
      );
    }
    const { stall, end } = state;
    const isNewlyStalled = fresh.some(({ event }) => event.type === 'jobs.stalled');
    hasStalled ||= isNewlyStalled;
    const isStillStalled = stall && !hasStalled && performance.now() - began > RETRY_PATIENCE_MS;
    if (isStillStalled) notice(`${stall.problem} ${stall.remedy}`);
    // Whoever has cancelled does not sit through an outage of the cluster.
    if (isAtRest(state) || (end && stall && (isNewlyStalled || isStillStalled))) break;
  }
  showing = false;
  err.print('');
}
