import type { Command } from 'commander';
import type { Context } from '../context.ts';
import { citedDigest } from '../export/cited-digest.ts';
import type { VerifyOptions } from '../export/run-verify.ts';
import { jsonOption } from '../options.ts';

export function verify(program: Command, context: Context): void {
  program
    .command('verify')
    .description('check an export, with no lab and no network')
    .argument('<file>', 'the zip that `replab export` made')
    .option('--head <digest>', 'the head digest, from where the replication is cited', citedDigest)
    .option('--rerun', 'also run the code and its controls, in a sandbox; setup.sh may download')
    .addOption(jsonOption())
    .action(async (file: string, options: VerifyOptions) => {
      const { runVerify } = await import('../export/run-verify.ts');
      await runVerify(context, file, options);
    });
}
