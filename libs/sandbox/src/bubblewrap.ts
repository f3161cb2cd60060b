import { spawn, type ChildProcess, type StdioOptions } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync } from 'node:fs';
import { Socket } from 'node:net';
import { text } from 'node:stream/consumers';
import { HOST_NETWORK_OPTIONS, hostSystemOptions } from './host-system.ts';
import { inheritedDescriptors } from './inherited-descriptors.ts';
import { HOSTNAME } from './interior.ts';
import { OutputBuffer } from './output-buffer.ts';
import { openOutputPipes, type OutputPipes } from './output-pipes.ts';
import { INIT_SCRIPT, SYSTEM_PATH, type Launch, type Runtime } from './runtime.ts';

const USER = { uid: 1000, gid: 1000 };
const OPTIONS_FD = 3;
const INFO_FD = 4;
const STARTED_FD = 5;

/**
 * Telling the lab that the sandbox is up separates bubblewrap's failures from the command's. It also
 * fails if the lab died before --die-with-parent took effect, so the command never starts orphaned.
 */
const INIT = `echo >&${STARTED_FD} || exit; exec ${STARTED_FD}>&-; ${INIT_SCRIPT}`;

interface Host {
  readonly program: string;
  readonly system: readonly string[];
  readonly inherited: readonly number[];
}

/** Sandboxes on the host's own system folders, by the `bwrap` at `program`. */
export async function bubblewrapRuntime(program: string): Promise<Runtime> {
  const host = {
    program,
    system: await hostSystemOptions(),
    inherited: await inheritedDescriptors(),
  };
  return {
    name: 'bubblewrap',
    image: null,
    user: USER,
    sharesHostNetwork: true,
    path: SYSTEM_PATH,
    execute: (launch) => execute(host, launch),
    // These sandboxes die with their owner, so none is ever left.
    sweep: () => Promise.resolve(),
  };
}

async function execute(host: Host, launch: Launch): Promise<number> {
  const complaint = new OutputBuffer(4096);
  const pipes = await openOutputPipes(launch.folder, (chunk, stream) => {
    if (stream === 'stderr') complaint.append(chunk);
    launch.onOutput(chunk, stream);
  });
  const { started, exitCode, signal } = await contain(host, launch, pipes).finally(() =>
    pipes.drain(),
  );
  if (exitCode === null) throw new Error(`bubblewrap was ended by ${signal ?? 'a signal'}.`);
  if (!started && !launch.kill.aborted) {
    throw new Error(`The sandbox did not start: ${complaint.text().trim()}`);
  }
  return exitCode;
}

async function contain(host: Host, launch: Launch, pipes: OutputPipes) {
  const child = start(host, launch, pipes);
  await once(child, 'spawn');
  const closed = once(child, 'close');
  const channel = (descriptor: number): Socket => {
    const socket = child.stdio.at(descriptor);
    if (!(socket instanceof Socket)) throw new Error(`bubblewrap has no descriptor ${descriptor}.`);
    // A channel breaks only when bubblewrap has failed, and its exit says why.
    return socket.on('error', () => socket.destroy());
  };

  // Options go by descriptor, so that `ps` shows other users none of the variables.
  const list = [...host.system, ...options(launch)];
  channel(OPTIONS_FD)
    .resume()
    .end(`${list.join('\0')}\0`);
  const greeting = text(channel(STARTED_FD));
  const initPid = Number(/"child-pid": *(\d+)/.exec(await text(channel(INFO_FD)))?.[1]);

  // bubblewrap outlives process 1, and the kernel ends that only when all the others are dead.
  const kill = () => {
    if (!initPid || child.exitCode !== null || child.signalCode !== null) return;
    try {
      process.kill(initPid, 'SIGKILL');
    } catch {
      // It has just ended by itself.
    }
  };
  launch.kill.addEventListener('abort', kill);
  if (launch.kill.aborted) kill();
  await closed;
  return { started: (await greeting) !== '', exitCode: child.exitCode, signal: child.signalCode };
}

function start({ program, inherited }: Host, launch: Launch, pipes: OutputPipes): ChildProcess {
  const stdio: StdioOptions = ['ignore', pipes.stdout, pipes.stderr, 'pipe', 'pipe', 'pipe'];
  // Node cannot close a descriptor in a child, but it can put another in its place.
  const nothing = openSync('/dev/null', 'r');
  while (stdio.length <= Math.max(...inherited)) {
    stdio.push(inherited.includes(stdio.length) ? nothing : 'ignore');
  }
  const words = ['--args', String(OPTIONS_FD), '/bin/sh', '-c', INIT, 'sh', ...launch.command];
  try {
    // Detached, because Ctrl-C is for the lab, which decides what becomes of its runs.
    return spawn(program, words, { env: {}, cwd: '/', detached: true, stdio });
  } finally {
    closeSync(nothing);
  }
}

function options({ directNetwork, mounts, env, workdir }: Launch): string[] {
  return [
    ...['--unshare-all', '--unshare-user', '--die-with-parent', '--new-session', '--as-pid-1'],
    ...['--uid', String(USER.uid), '--gid', String(USER.gid), '--cap-drop', 'ALL'],
    ...['--hostname', HOSTNAME, '--info-fd', String(INFO_FD)],
    ...['--proc', '/proc', '--dev', '/dev'],
    // Under a lab that runs as root, the kernel's settings would otherwise be the sandbox's to write.
    ...['--ro-bind', '/proc/sys', '/proc/sys'],
    ...(directNetwork ? ['--share-net', ...HOST_NETWORK_OPTIONS] : []),
    ...mounts.flatMap(({ source, target, writable }) => [
      writable ? '--bind' : '--ro-bind',
      source,
      target,
    ]),
    ...['--remount-ro', '/', '--chdir', workdir],
    ...Object.entries(env).flatMap(([name, value]) => ['--setenv', name, value]),
  ];
}
