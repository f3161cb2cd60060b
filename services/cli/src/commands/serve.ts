import type { Command } from 'commander';
import type { Context } from '../context.ts';
import { jsonOption } from '../options.ts';
import { withListenOptions } from '../web/listen-options.ts';
import type { ServeOptions } from '../web/serve-site.ts';

export function serve(program: Command, context: Context): void {
  withListenOptions(program.command('serve'))
    .description('watch, approve and search in a browser; also the JSON API and the feeds')
    .addOption(jsonOption())
    .action(async (options: ServeOptions) => {
      const { serveSite } = await import('../web/serve-site.ts');
      await context.withLab((lab) => serveSite(context, lab, options));
    });
}
