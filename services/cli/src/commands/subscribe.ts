import type { Delivery, LabClient } from '@replab/client';
import { eventTypesCalled, oneLine, Refusal, type LabEventType } from '@replab/contracts';
import { connectBus } from '@replab/eventlog';
import { untilStopped } from '@replab/host';
import { Option, type Command } from 'commander';
import type { Context } from '../context.ts';
import { checkName, jsonOption, type JsonOption } from '../options.ts';
import { localTime } from '../views/timeline.ts';

interface Options {
  readonly type?: LabEventType[];
  readonly from: 'start' | 'now';
  readonly catchUp?: boolean;
}

export function subscribe(program: Command, context: Context): void {
  program
    .command('subscribe')
    .description("print the lab's events, one CloudEvent a line, from where this name left off")
    .argument('<subscriber>', 'any name; the lab keeps its place', checkName)
    .option('--type <type>', 'such as checkpoint.opened, or checkpoint; may be repeated', addTypes)
    .addOption(
      new Option('--from <where>', 'where a new name begins')
        .choices(['start', 'now'])
        .default('start'),
    )
    .option('--catch-up', 'end at the end of the log, rather than wait for more')
    .addOption(jsonOption().hideHelp())
    .action((name: string, { type: types, from, catchUp }: Options) =>
      withClient(context, async (client) => {
        await untilStopped(undefined, (signal) =>
          client.subscribe({ name, types, from, catchUp, signal }, async (delivery) => {
            if (delivery.type === 'unreadable') context.notice(oneLine(delivery.reason, 600));
            // An event is acknowledged only once it has left this process.
            if (delivery.envelope) await context.out.printed(lineOf(delivery));
          }),
        );
      }),
    );
}

export function subscribers(program: Command, context: Context): void {
  const { out, err } = context;
  const group = program.command('subscribers').description('list or remove the subscribers');
  group
    .command('list', { isDefault: true })
    .description('say how far behind each is')
    .addOption(jsonOption())
    .action(async ({ json }: JsonOption) => {
      const all = await withClient(context, (client) => client.subscribers());
      const rows = all.map(({ name, behind, created }) => [name, `${behind}`, localTime(created)]);
      if (json) out.json(all);
      else if (all.length === 0) err.print('There is none. `replab subscribe NAME` makes one.');
      else out.print(...out.table([['Name', 'Events behind', 'Since'], ...rows]));
    });
  group
    .command('remove')
    .description("forget a subscriber's place")
    .argument('<subscriber>')
    .addOption(jsonOption())
    .action(async (name: string, { json }: JsonOption) => {
      if (!(await withClient(context, (client) => client.remove(name)))) {
        const remedy = '`replab subscribers` lists them.';
        throw new Refusal('not-found', `There is no subscriber called ${name}.`, remedy);
      }
      if (json) out.json({ name, removed: true });
      else out.print(`Removed ${name}.`);
    });
}

/** It asks no more of a shared server than a subscriber's user may. */
function withClient<Value>(context: Context, use: (client: LabClient) => Promise<Value>) {
  return context.withServer(async (options) => {
    // An embedded lab may be so new that it has no log yet.
    if (!context.remote) await (await connectBus(options)).close();
    const client = await (await import('@replab/client')).connect(options);
    return use(client).finally(() => client.close());
  });
}

/** The event, with what the lab makes of it as extension attributes. */
function lineOf({ bytes, type, key, counts, reason, copied }: Delivery): string {
  return JSON.stringify({
    ...(JSON.parse(new TextDecoder().decode(bytes)) as object),
    ...{ key, counts, copied, reason: reason ?? undefined },
    unreadable: type === 'unreadable' || undefined,
  });
}

function addTypes(typed: string, earlier: LabEventType[] = []): LabEventType[] {
  return [...earlier, ...typed.split(',').flatMap((word) => eventTypesCalled(word))];
}
