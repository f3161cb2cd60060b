import { parseSettings, plural } from '@replab/contracts';
import type { Command } from 'commander';
import type { Context } from '../context.ts';
import { checkAgents } from '../doctor/agents.ts';
import type { Check } from '../doctor/check.ts';
import { checkLab } from '../doctor/lab.ts';
import { EXIT } from '../exit-codes.ts';
import { jsonOption, type JsonOption } from '../options.ts';
import type { Output, Style } from '../terminal.ts';

const STYLES: Record<Check['status'], Style> = {
  ok: 'green',
  unused: 'dim',
  warning: 'yellow',
  failed: 'red',
};

export function doctor(program: Command, context: Context): void {
  program
    .command('doctor')
    .description('check each requirement, and say how to meet it')
    .addOption(jsonOption())
    .action(async ({ json }: JsonOption) => {
      const { out, err } = context;
      const checks: ({ topic: string } & Check)[] = [];
      err.passing('Checking…');
      for await (const [topic, found] of examine(context)) {
        err.passing('');
        if (!json) out.print(out.style('bold', topic), ...table(out, found), '');
        checks.push(...found.map((check) => ({ topic, ...check })));
      }
      const count = (status: Check['status']) =>
        checks.filter((one) => one.status === status).length;
      const [failed, warnings] = [count('failed'), count('warning')];
      const verdict = failed > 0 ? `${plural(failed, 'check')} failed` : 'The lab can run';
      if (json) out.json({ ok: failed === 0, checks });
      else out.print(`${verdict}${warnings > 0 ? `, with ${plural(warnings, 'warning')}` : ''}.`);
      if (failed > 0) context.exitCode = EXIT.machine;
    });
}

async function* examine(context: Context): AsyncGenerator<[string, Check[]]> {
  const { home, env } = context;
  const basics = await checkLab(context);
  yield ['Lab', basics];
  // What is wrong with the settings or the folder has just been said.
  const settings = await home.settings().catch(() => {
    context.notice('The checks that follow use the default settings.');
    return parseSettings();
  });
  const { checkWork } = await import('../doctor/work.ts');
  yield [
    'Work',
    await checkWork(
      context,
      settings,
      basics.every(({ status }) => status !== 'failed'),
    ),
  ];
  const options = await home.sandboxOptions(settings, env).catch(() => undefined);
  // The sandbox's libraries are slow to load, and the short commands do without them.
  const { checkNetwork, checkRuntimes, checkSandbox } = await import('../doctor/sandbox.ts');
  if (options) {
    yield ['Sandbox', await checkSandbox(options, settings)];
    yield ['Runtimes', await checkRuntimes(options)];
  }
  yield ['Network', await checkNetwork(settings, env)];
  if (settings.slurm) {
    const { checkCluster } = await import('../doctor/cluster.ts');
    yield ['Cluster', await checkCluster({ home, env, settings }, settings.slurm)];
  }
  yield ['Agents', checkAgents(settings, env)];
}

function table(out: Output, checks: readonly Check[]): string[] {
  const rows = checks.map(({ status, name, found, fix }) => [
    out.style(STYLES[status], status.padEnd(7)),
    name.padEnd(11),
    [found, ...(fix ? [out.style(status === 'unused' ? 'dim' : 'cyan', fix)] : [])].join('\n'),
  ]);
  return out.table(rows, '  ');
}
