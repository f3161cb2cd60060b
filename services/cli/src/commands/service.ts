import { oneLine, Refusal, type WebSettings } from '@replab/contracts';
import type { Command } from 'commander';
import type { Context } from '../context.ts';
import { withListenOptions } from '../web/listen-options.ts';

export function service(program: Command, context: Context): void {
  withListenOptions(program.command('service'))
    .description('run one service in the foreground, with JSON logs on standard error')
    .argument(
      '<service>',
      'checkpoint-gate, session-runner, slurm-watcher, git-archivist, state-projector, auditor, notifier or web',
    )
    .action(async (typed: string, settings: Partial<Pick<WebSettings, 'host' | 'port'>>) => {
      if (typed !== 'web' && Object.keys(settings).length > 0) {
        const remedy =
          'Leave them out. REPLAB_HEALTH_ADDRESS says where health and metrics are served.';
        throw new Refusal('bad-usage', 'Only web takes --host and --port.', remedy);
      }
      const { SERVICES } = await import('../embedded/services.ts');
      const { openLog, serve } = await import('@replab/host/nest');
      const chosen =
        typed === 'web'
          ? (await import('@replab/web/service')).webService({ settings })
          : SERVICES.find(({ name }) => name === typed);
      if (!chosen) {
        const remedy = `Choose from ${SERVICES.map(({ name }) => name).join(', ')}, web.`;
        throw new Refusal(
          'bad-usage',
          `There is no service called "${oneLine(typed, 80)}".`,
          remedy,
        );
      }
      await context.withBareLab((lab) =>
        serve([chosen], { lab, log: openLog() }, { isMonitored: true, drains: true }),
      );
    });
}
