import type { Decide } from '@replab/replication-store';
import { chooseName } from './choose-name.ts';
import type { Context } from './context.ts';
import type { JsonOption } from './options.ts';
import { settleAndReport } from './report.ts';
import { decideAsHuman } from './the-human.ts';

/** The whole of a command that appends one signed event, and says where that leaves things. */
export function steer(
  context: Context,
  typed: string | undefined,
  options: JsonOption,
  decide: Decide,
  done?: string,
): Promise<void> {
  return context.withLab(async (lab) => {
    const name = await chooseName(lab, typed);
    await decideAsHuman(lab, name, decide);
    await settleAndReport(context, lab, name, options, done === undefined ? undefined : () => done);
  });
}
