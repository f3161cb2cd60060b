import type { Command } from 'commander';
import type { AddOptions } from '../bench/add/options.ts';
import type { Context } from '../context.ts';
import { timeoutOption } from '../durations.ts';
import { jsonOption, repeatable, words } from '../options.ts';

export function benchAdd(bench: Command, context: Context): void {
  bench
    .command('add')
    .description('make a task of a capsule or a completed replication, by running it three times')
    .argument('<source>', "a capsule's folder, or a replication's name")
    .requiredOption('--tasks <file>', 'the task file to add it to; made if absent')
    .option('--capsules <dir>', 'where the capsule is to be kept')
    .option('--questions <file>', 'a TOML file with the prompt, and where each answer is')
    .option('--prompt <text>', 'what the agent is to run', words('--prompt'))
    .option('--ask <question>', 'may be repeated, each time with its --from', repeatable)
    .option('--from <file:key>', 'where its answer is, such as results/fit.json:slope', repeatable)
    .option('--id <id>', "by default the capsule's or the replication's name")
    .option('--title <text>', "by default the id, or the paper's title", words('--title'))
    .option('--field <text>', 'such as Biology', words('--field'))
    .option('--language <text>', "by default that of most of the code's files", words('--language'))
    .addOption(timeoutOption('run'))
    .option('--lab-sandbox', "run it there, and not in the capsule's own image")
    .option('--replace', 'if the file has a task with that id')
    .addOption(jsonOption())
    .action(async (source: string, options: AddOptions) => {
      const { addTask } = await import('../bench/add/add-task.ts');
      await addTask(context, source, options);
    });
}
