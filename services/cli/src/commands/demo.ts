import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Lab } from '@replab/host';
import { agentName } from '@replab/replication';
import type { Command } from 'commander';
import type { Context } from '../context.ts';
import { readPaper } from '../input/paper.ts';
import { defaultBudgets, jsonOption, type JsonOption } from '../options.ts';
import { startReplication } from '../start-replication.ts';
import { whyTaken } from '../taken-names.ts';
import { runToRest } from './run.ts';

const EXAMPLE = fileURLToPath(new URL('../../../../examples/budworm', import.meta.url));
const AGENT = 'scripted-agent';
const SCOPE =
  'Fit the models to the budworm counts. Check the cumulative logit slope and the original estimates.';

export function demo(program: Command, context: Context): void {
  program
    .command('demo')
    .description('replicate a small published study with a scripted agent; needs no key')
    .addOption(jsonOption())
    .action((options: JsonOption) =>
      context.withLab(async (lab) => {
        const { err } = context;
        await lab.sandbox();
        const name = await unfinishedExample(lab, context.notice);
        const about = `Replicating the budworm study as ${name}. Its agent is a script, not a model, and it stops at no checkpoint. The fits, the sandboxes and the verdicts are real.`;
        err.print(err.hang('', about), '');
        await runToRest(context, lab, name, options);
        if (context.exitCode === 0)
          err.print('', 'For a paper of your own, README.md shows the five commands.');
      }),
    );
}

/** The name of a demo that was cut short, else of a new one. */
async function unfinishedExample(lab: Lab, tell: (note: string) => void): Promise<string> {
  for (let count = 1; ; count++) {
    const name = count === 1 ? 'budworm' : `budworm-${count}`;
    const earlier = await lab.store.find(name);
    if (earlier?.tags.includes('demo') && !earlier.end && agentName(earlier) === `command:${AGENT}`)
      return name;
    if (await whyTaken(lab, name)) continue;
    const request = {
      name,
      paper: await readPaper(join(EXAMPLE, 'paper.md')),
      scope: SCOPE,
      casting: { agent: `command:${join(EXAMPLE, AGENT)}`, roles: {} },
      secrets: [],
      code: undefined,
      data: [join(EXAMPLE, 'data', 'counts.csv')],
      tags: ['demo'],
      involvement: 'autonomous' as const,
      budgets: defaultBudgets(lab.settings),
    };
    await startReplication(lab, request, tell);
    return name;
  }
}
