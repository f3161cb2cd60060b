import { Refusal } from '@replab/contracts';
import type { Lab } from './lab.ts';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
export type StopSignal = (typeof SIGNALS)[number];

/**
 * Runs long work, which is asked to end by a signal to the process or by the end of the connection
 * to the lab, if it has one. Gives the signal, if one came. A second one ends the process at once.
 */
export async function untilStopped(
  lab: Lab | undefined,
  work: (signal: AbortSignal) => Promise<void>,
): Promise<StopSignal | undefined> {
  const stopper = new AbortController();
  const stop = (why: StopSignal | Refusal) => {
    unlisten();
    stopper.abort(why);
  };
  const unlisten = () => SIGNALS.forEach((signal) => process.off(signal, stop));
  for (const signal of SIGNALS) process.on(signal, stop);
  void lab?.bus.closed.then(() => {
    const remedy = 'Run the command again: it goes on from the log.';
    stop(new Refusal('lab-unreachable', "The connection to the lab's server ended.", remedy));
  });

  try {
    await work(stopper.signal);
  } catch (error) {
    if (!(stopper.signal.reason instanceof Refusal)) throw error;
  } finally {
    unlisten();
  }
  const why = stopper.signal.reason as StopSignal | Refusal | undefined;
  if (why instanceof Refusal) throw why;
  return why;
}
