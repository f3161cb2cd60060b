import type { BenchRun } from '@replab/bench';
import { Refusal } from '@replab/contracts';
import { commandToStart, driverOffer, localHuman, type Lab } from '@replab/host';
import { loadRun, type NamedRun } from '@replab/host/bench';
import type { Context } from '../context.ts';

/** The run of a series that now has its schedule. */
export async function latestOf(lab: Lab, name: string): Promise<NamedRun> {
  const run = await loadRun(lab, name);
  return run.next === null ? run : latestOf(lab, run.next);
}

/** An infinite interval ends the schedule. */
export async function reschedule(context: Context, lab: Lab, typed: string, seconds: number) {
  const every_seconds = seconds === Infinity ? null : seconds;
  while (true) {
    const { name, isCancelled } = await latestOf(lab, typed);
    if (isCancelled && every_seconds !== null) {
      throw new Refusal(
        'wrong-state',
        `${name} is cancelled.`,
        'Start another with `replab bench run --every`.',
      );
    }
    const scheduled = await lab.benches.change(name, { actor: localHuman() }, (now) =>
      now?.next === null ? { type: 'bench.scheduled', data: { every_seconds } } : undefined,
    );
    if (!scheduled) continue;
    await noteIfUnattended(context, lab, scheduled);
    return { name, every_seconds };
  }
}

async function noteIfUnattended(context: Context, lab: Lab, run: BenchRun) {
  if (run.everySeconds === null || (await hasRunner(lab, run.request))) return;
  const command = commandToStart(context.env, 'session-runner');
  context.notice(`A schedule is kept only while the lab is up. Start it with \`${command}\`.`);
}

/** Whether another process is up that takes any run with that agent. */
export async function hasRunner(lab: Lab, { agent }: Pick<BenchRun['request'], 'agent'>) {
  return (await lab.presence.offeredFor('')).has(driverOffer(agent.driver));
}
