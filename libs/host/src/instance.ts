import { randomBytes } from 'node:crypto';
import { readFileSync, readlinkSync } from 'node:fs';
import { encodeText } from '@replab/contracts';
import { digestOf } from '@replab/workspace';

/** Processes that share a boot, a PID namespace and a user can see whether each other lives. */
const MACHINE = attempt(() => {
  // Where /proc is another namespace's, a PID means another process there.
  if (readlinkSync('/proc/self') !== String(process.pid)) return undefined;
  const boot = readFileSync('/proc/sys/kernel/random/boot_id', 'utf8');
  const identity = [boot, readlinkSync('/proc/self/ns/pid'), process.getuid?.()].join();
  return digestOf(encodeText(identity)).slice(0, 12);
});

/** Names this process for ever: a PID is used again, but not with the same start time. */
export const INSTANCE = [
  MACHINE ?? randomBytes(6).toString('hex'),
  process.pid,
  startTimeOf(process.pid) ?? 0,
].join('-');

/** An instance of this machine and boot that is never alive. */
export const NOBODY_HERE = `${MACHINE ?? ''}-0-0`;

/** What this machine knows of an instance. Of one that runs elsewhere, only its lease can tell. */
export function sighting(instance: string): 'alive' | 'dead' | 'elsewhere' {
  if (instance === INSTANCE) return 'alive';
  const [machine, , startTime] = instance.split('-');
  if (machine !== MACHINE) return 'elsewhere';
  return startTimeOf(pidOf(instance)) === startTime ? 'alive' : 'dead';
}

export function pidOf(instance: string): number {
  return Number(instance.split('-')[1]);
}

/** Whether it lives on this machine, but is stopped, as Ctrl-Z does. */
export function isSuspended(instance: string): boolean {
  return sighting(instance) === 'alive' && statOf(pidOf(instance))?.[0] === 'T';
}

function startTimeOf(pid: number): string | undefined {
  const fields = statOf(pid);
  const isZombie = fields?.[0] === 'Z';
  return isZombie ? undefined : fields?.[19];
}

/** The fields after the program's name, which may hold spaces and brackets. */
function statOf(pid: number): string[] | undefined {
  const stat = attempt(() => readFileSync(`/proc/${pid}/stat`, 'utf8'));
  return stat?.slice(stat.lastIndexOf(')') + 2).split(' ');
}

function attempt<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
