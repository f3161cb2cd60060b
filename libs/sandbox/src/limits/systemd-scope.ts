import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { shellWord } from '@replab/contracts';
import type { Enclosure } from './fence.ts';
import { tellsOfKill, type Limits } from './limits.ts';

/** A shell's word for the folder of its own cgroup v2. */
export const SCOPE_FOLDER = '"/sys/fs/cgroup$(sed -n s/^0:://p /proc/self/cgroup)"';

/** Has systemd make a run's cgroup. It also removes it, once it is empty. */
export async function makeScope(
  systemdRun: string,
  env: NodeJS.ProcessEnv,
  { memory, cpus, processes }: Limits,
  folder: string,
  command: readonly string[],
): Promise<Enclosure> {
  // The command goes in a file, because some versions of systemd-run expand `$` in arguments.
  const script = join(folder, 'scope.sh');
  const counters = join(folder, 'memory.events');
  // The watcher keeps the scope alive until its counters are read, and the run waits for its output to close.
  const watcher = `tail --pid=$$ -s 0.05 -f /dev/null; cat ${SCOPE_FOLDER}/memory.events > ${shellWord(counters)}`;
  await writeFile(script, `(${watcher}) &\nexec ${command.map(shellWord).join(' ')}\n`);

  const properties = [
    // Otherwise systemd stops the whole scope when one process is killed for memory.
    'Delegate=yes',
    `TasksMax=${processes ?? 'infinity'}`,
    ...(memory ? [`MemoryMax=${memory}`, 'MemorySwapMax=0'] : []),
    ...(cpus ? [`CPUQuota=${Math.round(cpus * 100)}%`] : []),
  ];
  const bus = ['XDG_RUNTIME_DIR', 'DBUS_SESSION_BUS_ADDRESS'].filter((name) => env[name]);
  return {
    command: [
      ...['/usr/bin/env', '-C', folder, ...bus.map((name) => `${name}=${env[name] ?? ''}`)],
      ...[systemdRun, process.getuid?.() === 0 ? '--system' : '--user'],
      ...['--scope', '--quiet', '--collect', ...properties.map((text) => `--property=${text}`)],
      ...['/bin/sh', 'scope.sh'],
    ],
    killedForMemory: () => readFile(counters, 'utf8').then(tellsOfKill, () => false),
  };
}
