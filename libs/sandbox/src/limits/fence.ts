import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { promisify } from 'node:util';
import { explain } from '@replab/contracts';
import { findProgram } from '../find-program.ts';
import { makeRunFolder, removeRunFolder } from '../run-folder.ts';
import { makeCgroups } from './cgroups.ts';
import { BY_RLIMIT, CONTROLLERS, heldBy, only, RESOURCES, rlimitCountsSandbox } from './limits.ts';
import type { Enforcement, Limits, Resource } from './limits.ts';
import { findOwnCgroup, shareController, type OwnCgroup } from './own-cgroup.ts';
import { makeScope, SCOPE_FOLDER } from './systemd-scope.ts';

const TRIAL_TIMEOUT_MS = 30_000;
const REMEDY =
  'It takes a cgroup that this user may divide. On cgroup v2, log in through systemd so that `systemd-run --user --scope true` works, or give the lab a service with Delegate=yes. On a cluster, run the lab in a job with these limits.';

/** A command that starts within limits. */
export interface Enclosure {
  readonly command: readonly string[];
  killedForMemory(): Promise<boolean>;
}

type Enclose = (folder: string, command: readonly string[]) => Promise<Enclosure>;

/** What holds the limits for a runtime that has no engine to do it. */
export interface Fence extends Enforcement {
  readonly memory: number | null;
  /** The limit on processes, if the sandbox must set it from inside. */
  readonly rlimit: number | null;
  /** What it makes goes with the run's `folder`. */
  readonly enclose: Enclose;
}

interface Way {
  readonly how: Enforcement['how'];
  readonly enclose: Enclose;
}

const OPEN: Way = {
  how: {},
  enclose: (_, command) =>
    Promise.resolve({ command, killedForMemory: () => Promise.resolve(false) }),
};

/** Finds out by trial what this machine allows. `ownUsers` is for a sandbox with its own user namespace. */
export async function chooseFence(
  limits: Limits,
  { env, scratch, ownUsers }: { env: NodeJS.ProcessEnv; scratch: string; ownUsers: boolean },
): Promise<Fence> {
  const way =
    (await byCgroups(limits, scratch, false)) ??
    (await byScope(limits, scratch, env)) ??
    (await byCgroups(limits, scratch, true)) ??
    OPEN;
  const rlimit = !way.how.processes && ownUsers && rlimitCountsSandbox() ? limits.processes : null;
  const pin = limits.cpus && !way.how.cpus ? await byAffinity(limits.cpus, env) : undefined;

  return {
    how: {
      ...way.how,
      ...(rlimit && { processes: BY_RLIMIT }),
      ...(pin && { cpus: 'CPU affinity, in whole processors, which a program can undo' }),
    },
    remedy: REMEDY,
    memory: limits.memory,
    rlimit,
    enclose(folder, bare) {
      const command = [...(pin?.() ?? []), ...bare];
      return way.enclose(folder, command).catch((error: unknown) => {
        process.emitWarning(`A sandbox runs without its limits: ${explain(error)}`);
        return OPEN.enclose(folder, command);
      });
    },
  };
}

async function byCgroups(limits: Limits, scratch: string, mayMove: boolean) {
  const parents: OwnCgroup[] = [];
  for (const resource of RESOURCES) {
    const own = limits[resource] && (await findOwnCgroup(resource));
    if (!own) continue;
    const enclose: Enclose = async (folder, command) => {
      await shareController(own, mayMove);
      return makeCgroups([own], limits, folder, command);
    };
    if ((await attempt(enclose, scratch, 'true')) !== undefined) parents.push(own);
  }
  if (parents.length === 0) return undefined;
  return {
    how: Object.fromEntries(parents.map((own) => [own.resource, `a cgroup (v${own.version})`])),
    enclose: (folder, command) => makeCgroups(parents, limits, folder, command),
  } satisfies Way;
}

async function byScope(limits: Limits, scratch: string, env: NodeJS.ProcessEnv) {
  const program = await findProgram('systemd-run', env);
  if (!program || !existsSync('/sys/fs/cgroup/cgroup.controllers')) return undefined;
  const enclose: Enclose = (folder, command) => makeScope(program, env, limits, folder, command);
  // systemd accepts a limit whose controller it was not given, and ignores it.
  const given = await attempt(enclose, scratch, `cat ${SCOPE_FOLDER}/cgroup.controllers`);
  const isGiven = (resource: Resource) => given?.split(/\s/).includes(CONTROLLERS[resource]);
  const how = heldBy('a systemd scope', only(limits, RESOURCES.filter(isGiven)));
  return Object.keys(how).length === 0 ? undefined : ({ how, enclose } satisfies Way);
}

/** What a script prints inside an enclosure, if that can be made and entered. */
async function attempt(enclose: Enclose, scratch: string, script: string) {
  const folder = await makeRunFolder(scratch, '');
  try {
    const [program = '', ...words] = (await enclose(folder, ['/bin/sh', '-c', script])).command;
    const options = { env: {}, timeout: TRIAL_TIMEOUT_MS };
    return (await promisify(execFile)(program, words, options)).stdout;
  } catch {
    return undefined;
  } finally {
    await removeRunFolder(folder);
  }
}

/** Gives each run the next few of the lab's processors, so that runs do not crowd on the same ones. */
async function byAffinity(cpus: number, env: NodeJS.ProcessEnv) {
  const program = await findProgram('taskset', env);
  const status = await readFile('/proc/self/status', 'utf8');
  const ranges = /^Cpus_allowed_list:\s*(\S+)/m.exec(status)?.[1]?.split(',') ?? [];
  const allowed = ranges.flatMap((range) => {
    const [first = 0, last = first] = range.split('-').map(Number);
    return Array.from({ length: last - first + 1 }, (_, offset) => first + offset);
  });
  if (!program || allowed.length === 0) return undefined;
  return () => {
    const next = allowed.splice(0, Math.ceil(cpus));
    allowed.push(...next);
    return [program, '--cpu-list', next.join(',')];
  };
}
