import { mkdir, realpath, writeFile } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { LAB_BIN, LAB_NODE, mountLabNode } from './lab-node.ts';
import { LAUNCHER_SOURCE } from './launcher.ts';
import { SYSTEM_PATH, type Runtime } from './runtime.ts';
import type { Mount, RunSpec } from './sandbox.ts';

export const HOSTNAME = 'sandbox';
const USER = 'agent';
const HOME = `/home/${USER}`;
const LAUNCHER = '/opt/replab/launcher.cjs';
const SOCKETS = '/run/replab';

/**
 * Makes in `folder` what every sandbox has whatever its runtime, and gives all of a run's mounts.
 * /tmp and home are on disk, because a package install can be larger than the machine's memory.
 */
export async function furnish(
  folder: string,
  spec: RunSpec,
  { uid, gid }: Runtime['user'],
  more: readonly Mount[],
): Promise<{ mounts: Mount[]; socketFolder: string }> {
  const directory = async (name: string, target: string, writable: boolean): Promise<Mount> => {
    await mkdir(join(folder, name));
    return { source: join(folder, name), target, writable };
  };
  const file = async (target: string, ...lines: string[]): Promise<Mount> => {
    const source = join(folder, posix.basename(target));
    await writeFile(source, lines.map((line) => `${line}\n`).join(''));
    return { source, target, writable: false };
  };

  const sockets = await directory('sockets', SOCKETS, false);
  const own = [
    ...more,
    sockets,
    await directory('tmp', '/tmp', true),
    await directory('home', HOME, true),
    await file('/etc/passwd', `${USER}:x:${uid}:${gid}::${HOME}:/bin/bash`, NOBODY),
    await file('/etc/group', `${USER}:x:${gid}:`, 'nogroup:x:65534:'),
    await file(LAUNCHER, LAUNCHER_SOURCE),
    ...(await mountLabNode(folder)),
  ];
  if (spec.network !== 'direct') {
    own.push(await file('/etc/hosts', `127.0.0.1 localhost ${HOSTNAME}`));
  }

  // A caller's mount replaces the sandbox's own at the same place.
  const byTarget = new Map(own.map((mount) => [mount.target, mount]));
  for (const { source, target, writable } of spec.mounts) {
    const place = posix.resolve('/', target);
    byTarget.set(place, { source: await realpath(source), target: place, writable });
  }
  const mounts = [...byTarget.values()].sort((a, b) => a.target.length - b.target.length);
  return { mounts, socketFolder: sockets.source };
}

const NOBODY = 'nobody:x:65534:65534::/nonexistent:/usr/sbin/nologin';

export function environment(spec: RunSpec, runtime: Runtime): Record<string, string> {
  // Where pip puts the commands of a package that it installs outside a virtual environment.
  const installed = spec.env['PYTHONUSERBASE'];
  return {
    LANG: 'C.UTF-8',
    ...runtime.env,
    HOME,
    USER,
    // Claude Code refuses to work unattended as root unless it is told that it is contained.
    ...(runtime.user.uid === 0 && { IS_SANDBOX: '1' }),
    ...spec.env,
    PATH: `${spec.env['PATH'] ?? runtime.env['PATH'] ?? SYSTEM_PATH}:${LAB_BIN}${installed ? `:${installed}/bin` : ''}`,
  };
}

/** Node parses every certificate at its start if this is set, which triples the launcher's. */
const SLOW_VARIABLE = 'NODE_EXTRA_CA_CERTS';

export function behindLauncher(
  command: readonly string[],
  ports: number[],
  env: Record<string, string>,
): readonly string[] {
  if (ports.length === 0) return command;
  const value = env[SLOW_VARIABLE];
  const putBack = value === undefined ? [] : ['/usr/bin/env', `${SLOW_VARIABLE}=${value}`];
  const asShellWould = [...putBack, '/bin/sh', '-c', 'exec "$@"', 'sh', ...command];
  const launcher = [LAB_NODE, LAUNCHER, SOCKETS, ports.join(',')];
  return ['/usr/bin/env', '-u', SLOW_VARIABLE, ...launcher, ...asShellWould];
}
