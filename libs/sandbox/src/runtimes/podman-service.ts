import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { Refusal } from '@replab/contracts';
import { findProgram } from '../find-program.ts';
import { OutputBuffer } from '../output-buffer.ts';
import type { Engine } from './connect-engine.ts';

const START_TIMEOUT_MS = 60_000;
/** They come before the reason, and are not it. */
const WARNINGS = /^time=\S+ level=warning .*\n/gm;

/**
 * Runs the service until this script's input closes, which the kernel sees to however the lab ends.
 */
const KEEPER = `
  folder=$1; shift; exec 3<&0
  "$@" 3<&- & service=$!
  (read -r _ <&3; kill $service 2>&-; /bin/rm -rf "$folder") &
  wait $service`;

/** Podman has no daemon, so this starts its API on a socket that only this user can reach. */
export async function startPodmanService(
  env: NodeJS.ProcessEnv,
  reach: (socket: string) => Promise<Engine>,
): Promise<Engine> {
  const program = await findProgram('podman', env);
  if (program === undefined) {
    throw new Refusal(
      'machine-lacks',
      'podman is not on PATH.',
      'Install it with `sudo apt-get install podman`, or choose another runtime under [sandbox] in replab.toml.',
    );
  }
  // Not under TMPDIR, which may be too long for a socket's path.
  const folder = await mkdtemp('/tmp/replab-podman-');
  const socket = join(folder, 'socket');
  const service = [program, 'system', 'service', '--time=0', `unix://${socket}`];
  // Detached, because Ctrl-C is for the lab, which needs the service to remove its containers.
  const keeper = spawn('/bin/sh', ['-c', KEEPER, 'sh', folder, ...service], {
    env,
    // Podman drops a file here when it kills for memory.
    cwd: folder,
    detached: true,
    stdio: ['pipe', 'ignore', 'pipe'],
  });
  const said = new OutputBuffer(4096);
  keeper.stderr.on('data', (chunk: Buffer) => said.append(chunk));
  const exited = once(keeper, 'close');
  const close = async () => {
    keeper.stdin.destroy();
    await exited;
  };

  const deadline = Date.now() + START_TIMEOUT_MS;
  while (keeper.exitCode === null && Date.now() < deadline) {
    const engine = await reach(socket).catch(() => undefined);
    if (engine) return { ...engine, close };
    await pause(20);
  }
  await close();
  const reason = said.text().replace(WARNINGS, '').trim();
  const remedy = reason.includes('newuidmap')
    ? 'Run `sudo apt-get install uidmap`'
    : 'Make `podman info` work for this user';
  throw new Refusal(
    'machine-lacks',
    `Podman's service did not start. ${reason}`,
    `${remedy}, or choose another runtime under [sandbox] in replab.toml.`,
  );
}
