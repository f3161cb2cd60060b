import type { Command } from 'commander';
import type { Context } from '../context.ts';
import { benchAdd } from './bench-add.ts';
import { benchCompare, benchGrade, benchList, benchLogs } from './bench-read.ts';
import { benchRun } from './bench-run.ts';
import { benchCancel, benchSchedule } from './bench-steer.ts';

const SUBCOMMANDS: readonly ((bench: Command, context: Context) => void)[] = [
  benchRun,
  benchGrade,
  benchCompare,
  benchList,
  benchLogs,
  benchSchedule,
  benchCancel,
  benchAdd,
];

export function bench(program: Command, context: Context): void {
  const command = program
    .command('bench')
    .description('measure an agent on reproducibility tasks, such as those of CORE-Bench');
  for (const add of SUBCOMMANDS) add(command, context);
}
