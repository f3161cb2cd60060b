import { BenchLevel, parseCostBudget, parseTokenBudget } from '@replab/contracts';
import { Option, type Command } from 'commander';
import { addFilterOptions, addReportOptions } from '../bench/options.ts';
import type { RunOptions } from '../bench/run.ts';
import type { Context } from '../context.ts';
import { everyOption, timeoutOption } from '../durations.ts';
import { checkName, wholeNumber } from '../options.ts';

export function benchRun(bench: Command, context: Context): void {
  const command = bench
    .command('run')
    .description('give an agent each task in a fresh sandbox, and grade its reports')
    .argument('<tasks>', "a task file in CORE-Bench's format")
    .option('--capsules <dir|url>', 'where ID/ or ID.tar.gz is; by default [bench] capsules_url')
    .addOption(
      new Option('--level <level>', 'how much of a capsule the agent gets')
        .choices(BenchLevel.options)
        .makeOptionMandatory(),
    )
    .option('--agent <agent>', 'claude-code (the default), codex or command:PATH')
    .option('--model <model>', "by default that of the Assistant's sessions")
    .option('--repeat <n>', 'attempts at each task, for pass@k', wholeNumber(1), 1)
    .option('--parallel <n>', 'attempts at once; by default [sessions] concurrency', wholeNumber(1))
    .addOption(timeoutOption('attempt'))
    .addOption(
      new Option('--token-budget <tokens>', 'for each attempt')
        .argParser(parseTokenBudget)
        .default(1_000_000, '1M'),
    )
    .option('--cost-budget <dollars>', 'for each attempt', parseCostBudget)
    .option('--name <name>', "by default made from the task file's name and the level", checkName)
    .addOption(everyOption());
  addReportOptions(addFilterOptions(command)).action(async (file: string, options: RunOptions) => {
    const { runBench } = await import('../bench/run.ts');
    await runBench(context, file, options);
  });
}
