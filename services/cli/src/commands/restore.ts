import { plural } from '@replab/contracts';
import type { Command } from 'commander';
import type { Context } from '../context.ts';
import { jsonOption, type JsonOption } from '../options.ts';
import { rebuildEach } from '../upkeep/projections.ts';
import { refuseAllButAdmin, restoreLog } from '../upkeep/restore.ts';
import { localTime } from '../views/timeline.ts';

export function restore(program: Command, context: Context): void {
  program
    .command('restore')
    .description('check a backup and put it into a new lab; run it again if it was stopped')
    .argument('<file>', 'the file that `replab backup` wrote')
    .addOption(jsonOption())
    .action((typed: string, { json }: JsonOption) => {
      if (context.remote) refuseAllButAdmin(context.remote.url);
      return context.withBareLab(
        async (lab) => {
          const { out, err, notice } = context;
          const restored = await restoreLog(lab, typed, err);
          if (restored.sequence !== restored.events)
            notice('The log had gaps in its stream sequences, which are now closed.');
          const names = await lab.store.names();
          const wanted = { state: true, repository: true };
          const { rebuilt, failed } = await rebuildEach(context, lab, names, wanted);
          if (failed.length > 0)
            notice('The log is restored whole. `replab rebuild` tries those folders again.');
          if (json) {
            out.json({ ...restored, replications: rebuilt, failed });
            return;
          }
          const held = `${plural(restored.events, 'event')} and ${plural(restored.blobs, 'blob')}`;
          out.print(
            `Restored the lab as of ${localTime(restored.created)}: ${held}.`,
            `Rebuilt ${plural(rebuilt.length, 'project')} in ${lab.home.projects}.`,
            'A backup holds no settings, keys or tokens: copy replab.toml, lab/keys/ and lab/tokens/ if you have them.',
          );
        },
        { toRestore: true },
      );
    });
}
