import type { Rule } from '@replab/bench';
import { InvalidArgumentError, Option, type Command } from 'commander';
import { jsonOption, repeatable, type JsonOption } from '../options.ts';

export interface FormatOptions extends JsonOption {
  /** A file, or "-" for standard output. */
  readonly csv?: string;
}

export interface ReportOptions extends FormatOptions {
  readonly rule: Rule;
}

export function addFilterOptions(command: Command): Command {
  return command
    .option('--task <id>', 'only this task; may be repeated', repeatable)
    .option('--language <name>', 'only tasks in this language; may be repeated', repeatable)
    .option('--field <name>', 'only tasks of this field; may be repeated', repeatable);
}

export function addFormatOptions(command: Command): Command {
  return command
    .addOption(jsonOption())
    .option('--csv <file>', 'write a table as CSV; - is standard output', tableFile);
}

export function addReportOptions(command: Command): Command {
  const rule = new Option('--rule <rule>', "CORE-Bench's own, or its version 1.1's tolerances")
    .choices(['published', 'lenient'] satisfies Rule[])
    .default('published');
  return addFormatOptions(command.addOption(rule));
}

/** A slip must not write a table over the task file or a report. */
export function tableFile(typed: string): string {
  if (!/\.json$/i.test(typed)) return typed;
  throw new InvalidArgumentError('A table is no JSON. Give it a name that ends in .csv.');
}
