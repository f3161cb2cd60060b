import { fork } from 'node:child_process';
import { open, readdir, readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { Refusal, type RefusalCode } from '@replab/contracts';
import { INSTANCE, pidOf, sighting, type Home } from '@replab/host';
import { writeAtomically } from '@replab/workspace';

/** A background process that `up` or `run --daemon` left to host services. */
export interface Resident {
  readonly instance: string;
  readonly pid: number;
  /** The one replication that it serves, if not all. */
  readonly only: string | undefined;
}

/** What a resident tells the command that started it. */
export type Report = 'started' | { code: RefusalCode; message: string; remedy: string };

const STOP_PATIENCE_MS = 60_000;

export async function serviceLogFile(home: Home): Promise<string> {
  return join(await home.privateFolder(), 'services.log');
}

export async function residents(home: Home): Promise<Resident[]> {
  const folder = await home.privateFolder('residents');
  const found = [];
  for (const instance of await readdir(folder)) {
    const file = join(folder, instance);
    if (sighting(instance) === 'dead') await rm(file, { force: true });
    if (sighting(instance) !== 'alive') continue;
    const only = await readFile(file, 'utf8').catch(() => undefined);
    if (only !== undefined) found.push({ instance, pid: pidOf(instance), only: only || undefined });
  }
  return found;
}

/** Lists this process among the residents. The entry counts only while the process lives. */
export async function moveIn(home: Home, only: string | undefined): Promise<void> {
  await writeAtomically(join(await home.privateFolder('residents'), INSTANCE), only ?? '');
}

/** Resolves with its process id once its services run, or refuses as it did. */
export async function startResident(
  home: Home,
  env: NodeJS.ProcessEnv,
  only?: string,
): Promise<number> {
  const logFile = await serviceLogFile(home);
  const log = await open(logFile, 'a');
  const child = fork(new URL('resident.js', import.meta.url), only ? [only] : [], {
    cwd: home.root,
    env: { ...env, REPLAB_HOME: home.root },
    detached: true,
    stdio: ['ignore', 'ignore', log.fd, 'ipc'],
  });
  const exited = new Promise<undefined>((resolve) => child.on('exit', () => resolve(undefined)));
  const reported = new Promise<Report>((resolve) => child.once('message', resolve));
  const report = await Promise.race([reported, exited]).finally(() => log.close());
  if (child.connected) child.disconnect();
  if (report === 'started' && child.pid) {
    child.unref();
    return child.pid;
  }
  await exited;
  throw typeof report === 'object'
    ? new Refusal(report.code, report.message, report.remedy)
    : new Refusal('work-failed', "The lab's services did not start.", `${logFile} says why.`);
}

/** Asks it to hand back its work and end. One that does not is killed, which also loses no step. */
export async function stopResident({ instance, pid }: Resident): Promise<void> {
  const signal = (name: NodeJS.Signals) =>
    sighting(instance) === 'alive' && process.kill(pid, name);
  const deadline = performance.now() + STOP_PATIENCE_MS;
  signal('SIGTERM');
  while (sighting(instance) === 'alive') {
    if (performance.now() > deadline) signal('SIGKILL');
    await setTimeout(20);
  }
}
