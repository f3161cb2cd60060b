import {
  AUDIT_EVENT_DATA,
  BENCH_EVENT_DATA,
  EVENT_DATA,
  EVENT_TYPE_PREFIX,
  oneLine,
  Refusal,
} from '@replab/contracts';
import type { History, StoredEvent } from '@replab/eventlog';
import { untilStopped, type Lab } from '@replab/host';
import { isOver } from '@replab/replication';
import { Option, type Command } from 'commander';
import { chooseName } from '../choose-name.ts';
import type { Context } from '../context.ts';
import { EventFilter, type FilterOptions } from '../event-filter.ts';
import { follow, wakings } from '../follow.ts';
import { repeatable, replicationCommand, wholeNumber, type JsonOption } from '../options.ts';
import { eventLines, localTime } from '../views/timeline.ts';

interface Options extends JsonOption, FilterOptions {
  readonly follow?: boolean;
  readonly signers?: boolean;
  readonly audit?: string;
  readonly bench?: string;
}

export function events(program: Command, context: Context): void {
  replicationCommand(program, 'events', 'print the history; with --json, one CloudEvent a line')
    .option('--follow', 'wait for more, until the end')
    .addOption(
      new Option(
        '--signers',
        "with --json, add each signing key's enrolled name, as signername",
      ).conflicts(['audit', 'bench']),
    )
    .option('--type <type>', 'such as session.finished, or session; may be repeated', repeatable)
    .option('--since <event>', 'only those after that event', wholeNumber(0))
    .option('--until <event>', 'only those up to that event', wholeNumber(1))
    .option('--from <time>', 'such as 2026-03-01, "2026-03-01 14:30", yesterday, or 2h for ago')
    .option('--to <time>', 'only those up to that time')
    .option('--audit <paper>', "a paper's audits instead")
    .addOption(new Option('--bench <run>', 'a benchmark run instead').conflicts('audit'))
    .action(async (typed: string | undefined, options: Options) => {
      const isOther = (options.audit ?? options.bench) !== undefined;
      if (isOther && typed !== undefined) {
        const message = 'One history is printed at a time.';
        throw new Refusal('bad-usage', message, 'Give one of a name, --audit and --bench.');
      }
      const others = options.audit === undefined ? BENCH_EVENT_DATA : AUDIT_EVENT_DATA;
      const filter = new EventFilter(options, isOther ? others : EVENT_DATA);
      await context.withLab((lab) =>
        isOther
          ? printOther(context, lab, filter, options)
          : printReplication(context, lab, typed, filter, options),
      );
    });
}

async function printReplication(
  { out }: Context,
  lab: Lab,
  typed: string | undefined,
  filter: EventFilter,
  options: Options,
): Promise<void> {
  const name = await chooseName(lab, typed);
  await untilStopped(lab, async (signal) => {
    for await (const { entries, state } of follow(lab, name, signal, filter.lookEveryMs)) {
      for (const entry of entries.filter(({ stored }) => filter.takes(stored.envelope))) {
        const { stored, signerName: signername } = entry;
        if (options.json && options.signers)
          out.print(JSON.stringify({ ...stored.envelope, signername }));
        else if (options.json) out.print(asStored(stored));
        else out.print(...eventLines(out, entry, lead(stored)));
      }
      if (!options.follow || isOver(state) || filter.endsAt(state.number)) return;
    }
  });
}

/** An audit or a run can always be taken up again, so only the filter or a signal ends the following. */
async function printOther({ out }: Context, lab: Lab, filter: EventFilter, options: Options) {
  const history = await otherHistory(lab, options);
  await untilStopped(lab, async (signal) => {
    let last: StoredEvent | undefined;
    for await (const _ of wakings(lab, history, signal, filter.lookEveryMs)) {
      for (const stored of await lab.bus.log.read(history, last)) {
        last = stored;
        if (!filter.takes(stored.envelope)) continue;
        const { type, data } = stored.envelope;
        const words = `${type.slice(EVENT_TYPE_PREFIX.length)} ${JSON.stringify(data)}`;
        if (options.json) out.print(asStored(stored));
        else out.print(out.hang(`${out.style('dim', lead(stored))}  `, oneLine(words, 300)));
      }
      if (!options.follow || filter.endsAt(last?.number ?? 0)) return;
    }
  });
}

async function otherHistory(lab: Lab, { audit, bench = '' }: Options): Promise<History> {
  if (audit === undefined) {
    const { loadRun } = await import('@replab/host/bench');
    return { kind: 'bench', name: (await loadRun(lab, bench)).name };
  }
  const { findHistory } = await import('../audit/histories.ts');
  return { kind: 'audit', name: (await findHistory(lab, audit))[0] };
}

/** The stored bytes, so that a reader can check the chain and the signatures. */
function asStored({ bytes }: StoredEvent): string {
  return new TextDecoder().decode(bytes);
}

function lead({ number, envelope }: StoredEvent): string {
  return `${String(number).padStart(4)}  ${localTime(envelope.time)}`;
}
