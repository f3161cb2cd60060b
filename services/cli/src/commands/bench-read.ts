import type { Command } from 'commander';
import type { CompareOptions } from '../bench/compare.ts';
import type { GradeOptions } from '../bench/grade.ts';
import type { LogsOptions } from '../bench/logs.ts';
import {
  addFilterOptions,
  addFormatOptions,
  addReportOptions,
  type FormatOptions,
  tableFile,
} from '../bench/options.ts';
import type { Context } from '../context.ts';
import { jsonOption, wholeNumber } from '../options.ts';

export function benchGrade(bench: Command, context: Context): void {
  const command = bench
    .command('grade')
    .description('grade a folder of reports, or a stored run again')
    .argument('<tasks-or-run>', "a task file, with --reports; else a run's name")
    .option('--reports <dir>', 'holds CAPSULE_ID/report.json for each task')
    .option('--tasks <file>', 'grade a run against these corrected answers');
  addReportOptions(addFilterOptions(command))
    .option('--summary-csv <file>', 'write the rates as CSV', tableFile)
    .option('--all', 'show the right answers too')
    .action(async (typed: string, options: GradeOptions) => {
      await (await import('../bench/grade.ts')).gradeGiven(context, typed, options);
    });
}

export function benchCompare(bench: Command, context: Context): void {
  const command = bench
    .command('compare')
    .description('set runs side by side, and show which tasks stopped reproducing')
    .argument('<run...>', 'one name alone, or with a date, stands for its scheduled series')
    .option('--from <date>', 'start at how things stood then, such as 2026-03-01')
    .option('--to <date>', 'end at how things stood then');
  addReportOptions(addFilterOptions(command))
    .option('--summary-csv <file>', "write each run's figures as CSV", tableFile)
    .action(async (names: string[], options: CompareOptions) => {
      await (await import('../bench/compare.ts')).compareRuns(context, names, options);
    });
}

export function benchList(bench: Command, context: Context): void {
  const command = bench.command('list').description('list the runs, and how far each has got');
  addFormatOptions(command).action(async (options: FormatOptions) => {
    await (await import('../bench/list.ts')).listRuns(context, options);
  });
}

export function benchLogs(bench: Command, context: Context): void {
  bench
    .command('logs')
    .description("print the transcripts of a run's attempts; with --json, a line each")
    .argument('<run>', "the run's name")
    .option('--task <id>', 'only those at this task')
    .option('--attempt <number>', 'only this one of the repeats', wholeNumber(1))
    .option('--full', "do not cut tools' output")
    .addOption(jsonOption())
    .action(async (name: string, options: LogsOptions) => {
      await (await import('../bench/logs.ts')).printAttempts(context, name, options);
    });
}
