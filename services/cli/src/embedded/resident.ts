// The background program behind `up`, and behind `run --daemon` when it is given a name.
import { explain, Refusal } from '@replab/contracts';
import { untilStopped, type Lab } from '@replab/host';
import { openLog, serve } from '@replab/host/nest';
import { isOver } from '@replab/replication';
import { Context } from '../context.ts';
import { follow } from '../follow.ts';
import { settle } from '../settle.ts';
import { moveIn, type Report } from './residents.ts';
import { servicesOf } from './services.ts';
import { answeringStatus } from './status-desk.ts';
import { Understudy } from './understudy.ts';

const context = new Context(process.env, process);
const log = openLog();
const [only] = process.argv.slice(2);

function report(word: Report): void {
  if (process.connected) process.send?.(word, () => undefined);
}

async function serveOne(lab: Lab, name: string): Promise<void> {
  const understudy = new Understudy({ lab, log, only: name }, await lab.store.load(name));
  await untilStopped(lab, (signal) =>
    understudy.during(async (failed) => {
      report('started');
      for await (const { state } of follow(lab, name, AbortSignal.any([signal, failed]))) {
        if (isOver(state)) return;
      }
    }),
  );
  await settle(lab, name, (notice) => log.warn(lab.store.whereabouts(name), notice));
}

function serveAll(lab: Lab): Promise<void> {
  const serving = { isMonitored: true, started: () => report('started') };
  return answeringStatus(context, () => serve(servicesOf(lab), { lab, log }, serving));
}

async function reside(): Promise<void> {
  await moveIn(context.home, only);
  await context.withLab((lab) => (only ? serveOne(lab, only) : serveAll(lab)));
}

reside().catch((error: unknown) => {
  log.error({ err: error }, explain(error));
  if (error instanceof Refusal) {
    report({ code: error.code, message: error.message, remedy: error.remedy });
  }
  process.exitCode = 1;
});
