import { Refusal, type Role } from '@replab/contracts';
import type { Subscription } from '@replab/eventlog';
import { readTranscript, untilStopped, type Lab } from '@replab/host';
import { noteSessions, type SessionRecord } from '@replab/replication-store';
import { LineJoiner } from '@replab/transcripts';
import type { Command } from 'commander';
import { chooseName } from '../choose-name.ts';
import type { Context } from '../context.ts';
import { follow } from '../follow.ts';
import { roleFrom } from '../input/role.ts';
import { replicationCommand, wholeNumber, type JsonOption } from '../options.ts';
import { JSON_VIEW, readableView } from '../views/transcript.ts';

interface Options extends JsonOption {
  readonly follow?: boolean;
  readonly last?: boolean;
  readonly session?: number;
  readonly role?: Role;
  readonly full?: boolean;
}

/** A session that is being printed. */
interface Shown {
  readonly session: SessionRecord;
  readonly lines: LineJoiner;
  readonly printEnding: () => void;
  live?: Subscription;
}

export function logs(program: Command, context: Context): void {
  replicationCommand(program, 'logs', "print the sessions' transcripts; with --json, a line each")
    .option('-f, --follow', 'print them as they are written, until the end')
    .option('--last', 'start at the latest session')
    .option('--session <event>', 'only the one that this event started', wholeNumber(1))
    .option('--role <role>', 'only those of advisor, ra or reviewer', roleFrom)
    .option('--full', "do not cut tools' output")
    .action((typed: string | undefined, options: Options) =>
      context.withLab(async (lab) => {
        const name = await chooseName(lab, typed);
        await untilStopped(lab, (signal) => printSessions(context, lab, name, options, signal));
      }),
    );
}

async function printSessions(
  context: Context,
  lab: Lab,
  name: string,
  options: Options,
  signal: AbortSignal,
): Promise<void> {
  const sessions = new Map<number, SessionRecord>();
  let from: number | undefined;
  let shown: Shown | undefined;
  try {
    for await (const { entries, state } of follow(lab, name, signal)) {
      noteSessions(sessions, entries);
      const wanted = choose([...sessions.values()], options);
      if (wanted.length === 0) {
        context.notice(`${name} has had no ${options.role ? 'such ' : ''}session yet.`);
      }
      from ??= (options.last && wanted.at(-1)?.start) || 0;

      for (const session of wanted) {
        if (session.start < from || signal.aborted) continue;
        shown ??= begin(context, session, options);
        if (options.follow && !session.ending) {
          shown.live ??= await lab.bus.liveTranscripts.follow(
            { name, ...session },
            shown.lines.add,
          );
        } else {
          await finish(lab, name, shown);
          shown.printEnding();
          [shown, from] = [undefined, session.start + 1];
        }
      }
      if (!options.follow || state.end || (options.session && !shown)) return;
      if (state.checkpoint) {
        context.notice(
          `${name} waits for you at the checkpoint "${state.checkpoint.id}". Still following; Ctrl-C stops.`,
        );
      }
    }
  } finally {
    await shown?.live?.stop();
  }
}

function choose(sessions: SessionRecord[], { session, role }: Options): SessionRecord[] {
  const starts = sessions.map(({ start }) => start);
  if (session !== undefined && !starts.includes(session)) {
    const remedy = `Sessions started at the events ${starts.slice(-20).join(', ')}.`;
    const message = `Event ${session} did not start a session.`;
    throw new Refusal('not-found', message, starts.length > 0 ? remedy : 'None has started yet.');
  }
  return sessions.filter(
    (one) => one.start === (session ?? one.start) && one.role === (role ?? one.role),
  );
}

function begin({ out }: Context, session: SessionRecord, { json, full = false }: Options): Shown {
  const view = json ? JSON_VIEW : readableView(out, full);
  const print = (lines: string[]) => lines.forEach((line) => out.print(line));
  print(view.heading(session));
  const wasRunning = !session.ending;
  return {
    session,
    lines: new LineJoiner((line) => print(view.line(session, line))),
    printEnding: () => print(wasRunning ? view.ending(session) : []),
  };
}

/** Prints the rest. */
async function finish({ bus }: Lab, name: string, { session, lines, live }: Shown): Promise<void> {
  await live?.stop();
  await readTranscript(bus, name, session, lines.add);
  lines.end();
}
