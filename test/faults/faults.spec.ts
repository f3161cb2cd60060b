import { it, onTestFinished } from 'vitest';
import { skipping } from '../support/machine.ts';
import { whyNoReplicas } from '../support/nats.ts';
import { lacksPostgres } from '../support/postgres.ts';
import { whyNoMachine } from '../support/private-machine.ts';
import * as checks from './checks.ts';
import { figuresOf } from './figures.ts';
import { checkNoSandboxLeft, checkRebuiltEqualsLive, settle } from './remains.ts';
import { FORMS, inflict, planOf } from './schedule.ts';
import { buildSite } from './site.ts';
import { Work } from './work.ts';

const FORM = process.env['FAULT_FORM'] ?? 'short';
const SEED = Number(process.env['FAULT_SEED'] ?? 1);
const isUnavailable =
  skipping('fault', whyNoMachine({ ip: 'iproute2' }) ?? whyNoReplicas()) ?? lacksPostgres();

async function runThroughFaults(form, signal: AbortSignal, fail: (error: Error) => void) {
  const site = await buildSite(form.concurrency, fail);
  const work = new Work(site, form, fail);
  const attending = work.attend(signal).catch(fail);
  const plan = planOf(form.faults, SEED);
  const blows = await inflict(site, work, plan, SEED, signal);
  work.setFree();
  await attending;

  await settle(site, work);
  const run = { site, work, blows, log: await site.witness.readLog() };
  checks.checkFaultsLanded(run, plan);
  checks.checkAllComplete(run);
  checks.checkNothingLost(run);
  checks.checkNothingTwice(run);
  checks.checkNoCheckpointSkipped(run);
  checks.checkWorkMoved(run);
  checks.checkLogsAreClear(run);
  checkNoSandboxLeft(run);
  await checkRebuiltEqualsLive(run);
  return run;
}

it.skipIf(isUnavailable)(
  `a lab on many hosts completes its work through faults, and loses nothing (${FORM} form, seed ${SEED})`,
  { timeout: FORM === 'long' ? 3_600_000 : 600_000 },
  async () => {
    const stopper = new AbortController();
    onTestFinished(() => stopper.abort());
    // A service that ends by itself fails the test at once, whatever is being waited for.
    const run = await new Promise<checks.Run>((resolve, reject) => {
      runThroughFaults(FORMS[FORM], stopper.signal, reject).then(resolve, reject);
    });
    if (FORM === 'long' || process.env['FAULT_KEEP']) console.log(`Seed ${SEED}:`, figuresOf(run));
  },
);
