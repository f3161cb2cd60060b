import { isOver } from '@replab/replication';
import type { Command } from 'commander';
import { chooseName } from '../choose-name.ts';
import type { Context } from '../context.ts';
import { EXIT, exitCodeForSignal } from '../exit-codes.ts';
import { replicationCommand, words, type JsonOption } from '../options.ts';
import { settleAndReport } from '../report.ts';
import { decideAsHuman } from '../the-human.ts';

export function cancel(program: Command, context: Context): void {
  replicationCommand(program, 'cancel', 'abandon it for good, and stop its session and its jobs')
    .option('-m, --message <text>', 'why', words('-m'))
    .action((typed: string | undefined, options: JsonOption & { message?: string }) =>
      context.withLab(async (lab) => {
        const name = await chooseName(lab, typed);
        const fact = { type: 'replication.cancelled', data: { message: options.message } } as const;
        const { next, jobs } = await lab.store.load(name);
        const reported =
          next.kind === 'jobs' ? next.requests.flatMap(({ adopt }) => adopt ?? []) : [];
        const unadopted = reported.filter(
          (id) => !jobs.some(({ adopt, batch }) => batch && adopt === id),
        );
        // Cancelling again is another try at the jobs that could not be stopped.
        const cancelled = await decideAsHuman(lab, name, (state) =>
          state.end && !isOver(state) ? undefined : fact,
        );
        if (unadopted.length > 0) {
          context.notice(
            `The lab had not yet adopted what the Assistant submitted. On the cluster, run \`scancel ${unadopted.join(' ')}\`.`,
          );
        }
        let signal;
        if (!isOver(cancelled)) {
          context.err.passing('Cancelling its jobs…');
          const { drive } = await import('../drive.ts');
          signal = await drive(context, lab, cancelled, {});
        }
        const { state } = await settleAndReport(context, lab, name, options);
        if (!isOver(state)) context.exitCode = signal ? exitCodeForSignal(signal) : EXIT.machine;
      }),
    );
}
