import { appendFile, mkdir, readdir, readFile, rmdir, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { errorCode, shellWord } from '@replab/contracts';
import { killUnlessGone } from '../kill.ts';
import type { Enclosure } from './fence.ts';
import { CPU_PERIOD, tellsOfKill, type Limits } from './limits.ts';
import type { OwnCgroup } from './own-cgroup.ts';

/** Lists a run's cgroups in its folder, so that whoever removes the folder finds them. */
const RECORD = 'cgroups';
/** The sandbox runs one level below its limits, where no cgroup namespace can show them to it. */
const INNER = 'run';
const REMOVAL_TIMEOUT_MS = 10_000;

/** Makes a run's cgroups, each beneath the lab's own. */
export async function makeCgroups(
  parents: readonly OwnCgroup[],
  limits: Limits,
  folder: string,
  command: readonly string[],
): Promise<Enclosure> {
  const pathUnder = (parent: OwnCgroup) => join(parent.path, `replab-${basename(folder)}`);
  const paths = [...new Set(parents.map(pathUnder))];
  for (const path of paths) {
    await appendFile(join(folder, RECORD), `${path}\n`);
    await mkdir(path);
  }
  for (const parent of parents) await setLimit(pathUnder(parent), parent, limits);
  for (const path of paths) await mkdir(join(path, INNER));

  const joins = paths.map((path) => `echo $$ > ${shellWord(join(path, INNER, 'cgroup.procs'))}`);
  const counters = paths.flatMap((path) => [
    join(path, 'memory.events'),
    join(path, INNER, 'memory.oom_control'),
  ]);
  return {
    command: ['/bin/sh', '-c', [...joins, 'exec "$@"'].join(' && '), 'sh', ...command],
    killedForMemory: async () => (await Promise.all(counters.map(readOrEmpty))).some(tellsOfKill),
  };
}

async function setLimit(path: string, { resource, version }: OwnCgroup, limits: Limits) {
  const set = (file: string, value: number | string) =>
    writeFile(join(path, file), String(value), { flag: 'r+' });
  const limit = limits[resource] ?? 0;
  const quota = Math.round(limit * CPU_PERIOD);

  if (resource === 'processes') await set('pids.max', limit);
  else if (resource === 'cpus' && version === 1) await set('cpu.cfs_quota_us', quota);
  else if (resource === 'cpus') await set('cpu.max', `${quota} ${CPU_PERIOD}`);
  else if (version === 1) {
    await set('memory.use_hierarchy', 1);
    await set('memory.limit_in_bytes', limit);
    // A kernel that does not count swap can still be told to use none.
    await set('memory.memsw.limit_in_bytes', limit).catch(() => set('memory.swappiness', 0));
  } else {
    await set('memory.max', limit);
    await set('memory.swap.max', 0).catch(() => undefined);
  }
}

/** Removes the cgroups of the run that `folder` belongs to, and kills whatever is still in them. */
export async function removeCgroups(folder: string): Promise<void> {
  const deadline = Date.now() + REMOVAL_TIMEOUT_MS;
  for (const path of lines(await readOrEmpty(join(folder, RECORD)))) {
    // A process stuck in the kernel keeps its cgroup, which is no reason to lose a run's result.
    while (!(await remove(path)) && Date.now() < deadline) await pause(10);
  }
}

/** Whether there is nothing more to try. */
async function remove(path: string): Promise<boolean> {
  const entries = await readdir(path, { withFileTypes: true }).catch(() => []);
  for (const entry of entries) if (entry.isDirectory()) await remove(join(path, entry.name));
  const pids = lines(await readOrEmpty(join(path, 'cgroup.procs'))).map(Number);
  // A process of another PID namespace is listed as 0, which to `kill` means the caller's own group.
  for (const pid of pids) if (pid > 0) killUnlessGone(pid);
  return rmdir(path).then(
    () => true,
    (error: unknown) => errorCode(error) !== 'EBUSY',
  );
}

const readOrEmpty = (path: string) => readFile(path, 'utf8').catch(() => '');
const lines = (text: string) => text.split('\n').filter(Boolean);
