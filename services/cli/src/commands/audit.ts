import { MAX_BLOCK_SECONDS } from '@replab/contracts';
import { InvalidArgumentError, type Command } from 'commander';
import type { AuditOptions } from '../audit/run-audits.ts';
import type { Context } from '../context.ts';
import { everyOption, secondsIn } from '../durations.ts';
import { jsonOption } from '../options.ts';

export function audit(program: Command, context: Context): void {
  program
    .command('audit')
    .description("run a paper's code with no model, and say whether it reproduces")
    .argument(
      '<paper|dir...>',
      'Markdown, MyST, Quarto, R Markdown or a notebook; or folders of them',
    )
    .option(
      '--block-timeout <seconds>',
      'the time limit of each block; by default 300',
      blockSeconds,
    )
    .option('--write-manifest', "save a manifest with pins and digests in the paper's folder")
    .addOption(everyOption())
    .option('--junit <file>', 'write JUnit XML; for each of these, - is standard output')
    .option('--badge <file>', 'write an SVG badge')
    .option('--csv <file>', 'write a row for each paper')
    .option('--summary-csv <file>', "write a corpus's rates")
    .addOption(jsonOption())
    .action(
      async (
        typed: string[],
        { every, ...options }: Omit<AuditOptions, 'every'> & { every?: number },
      ) => {
        const { runAudits } = await import('../audit/run-audits.ts');
        await runAudits(context, typed, { ...options, every: every === Infinity ? null : every });
      },
    );
}

function blockSeconds(typed: string): number {
  const seconds = secondsIn(typed, 's');
  if (seconds > 0 && seconds <= MAX_BLOCK_SECONDS) return seconds;
  throw new InvalidArgumentError(
    `Give a number of seconds above 0, and up to ${MAX_BLOCK_SECONDS}.`,
  );
}
