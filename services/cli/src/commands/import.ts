import type { Command } from 'commander';
import type { Context } from '../context.ts';
import type { ImportOptions } from '../copies/import.ts';
import { citedDigest } from '../export/cited-digest.ts';
import { checkName, jsonOption } from '../options.ts';

export function importCommand(program: Command, context: Context): void {
  program
    .command('import')
    .description('verify an export and bring it into this lab; it runs only once you resume it')
    .argument('<file>', 'the zip that `replab export` made')
    .option('--name <name>', 'by default the one that it has', checkName)
    .option('--head <digest>', 'refuse it unless this is its head digest', citedDigest)
    .addOption(jsonOption())
    .action(async (file: string, options: ImportOptions) => {
      const { runImport } = await import('../copies/import.ts');
      await runImport(context, file, options);
    });
}
