import { spawn, type ChildProcess, type StdioOptions } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';
import { Socket } from 'node:net';
import { shellWord } from '@replab/contracts';
import { initScript } from '../init.ts';
import { killUnlessGone } from '../kill.ts';
import type { Fence } from '../limits/fence.ts';
import { OutputBuffer } from '../output-buffer.ts';
import type { Exit, Launch } from '../runtime.ts';
import { inheritedDescriptors } from './inherited-descriptors.ts';

export const CHANNEL_FD = 3;
const KILLED = 137;

/**
 * Process 1 greets the lab, which only then sends it the script to run. So the runtime's failures
 * are told from the command's, no command starts orphaned, and `ps` shows none of the variables.
 */
const GREET = ['/usr/bin/env', '-i', '/bin/sh', '-c', 'echo && exec /bin/sh -s -- "$@"', 'sh'];

/** A program that makes a sandbox, and runs in it the command that follows its own words. */
export interface Starter {
  readonly words: readonly string[];
  readonly env?: NodeJS.ProcessEnv;
  /** Gets the other end of its `CHANNEL_FD`, and must end that. */
  talk(channel: Socket, child: ChildProcess): void;
}

/** Runs a sandbox that is a child of the lab, as bubblewrap's and Apptainer's are. */
export async function runAsChild(starter: Starter, fence: Fence, launch: Launch): Promise<Exit> {
  const words = [...starter.words, ...GREET, ...launch.command];
  const enclosure = await fence.enclose(launch.folder, words);
  const child = start(enclosure.command, starter, await inheritedDescriptors());
  await once(child, 'spawn');
  const closed = once(child, 'close');
  const channel = (descriptor: number): Socket => {
    const socket = child.stdio.at(descriptor);
    if (!(socket instanceof Socket))
      throw new Error(`The sandbox has no descriptor ${descriptor}.`);
    // A channel breaks only when the runtime has failed, and its exit says why.
    return socket.on('error', () => socket.destroy());
  };

  const complaint = new OutputBuffer(4096);
  channel(2).on('data', (chunk: Buffer) => complaint.append(chunk));
  starter.talk(channel(CHANNEL_FD).resume(), child);
  const input = channel(0);
  let started = false as boolean;
  channel(1).once('data', () => {
    started = !launch.kill.aborted;
    input.end(started ? script(launch, fence) : '');
  });

  const kill = () => void killSandbox(child);
  launch.kill.addEventListener('abort', kill);
  if (launch.kill.aborted) kill();
  await closed;

  const outOfMemory = (await enclosure.killedForMemory()) ? fence.memory : null;
  if (!launch.kill.aborted && !outOfMemory) {
    if (child.signalCode) throw new Error(`The sandbox was ended by ${child.signalCode}.`);
    if (!started) throw new Error(`The sandbox did not start: ${complaint.text().trim()}`);
  }
  return { exitCode: child.exitCode ?? KILLED, outOfMemory };
}

/** In braces, so that none of it runs unless all of it arrives. */
function script({ env }: Launch, { rlimit }: Fence): string {
  // A shell passes on only the variables whose names it could use itself.
  const variables = Object.entries(env).filter(([name]) => /^[a-z_]\w*$/i.test(name));
  const exports = variables.map(([name, value]) => `command export ${name}=${shellWord(value)}\n`);
  return `{\n${exports.join('')}${initScript({ rlimit })}\n}\n`;
}

function start([program = '', ...words]: readonly string[], starter: Starter, inherited: number[]) {
  const stdio: StdioOptions = ['pipe', 'pipe', 'pipe', 'pipe'];
  // Node cannot close a descriptor in a child, but it can put another in its place.
  const nothing = openSync('/dev/null', 'r');
  while (stdio.length <= Math.max(...inherited)) {
    stdio.push(inherited.includes(stdio.length) ? nothing : 'ignore');
  }
  try {
    // Detached, because Ctrl-C is for the lab, which decides what becomes of its runs.
    return spawn(program, words, { env: starter.env ?? {}, cwd: '/', detached: true, stdio });
  } finally {
    closeSync(nothing);
  }
}

/** The runtime outlives process 1, and the kernel ends that only when all the others are dead. */
async function killSandbox(child: ChildProcess): Promise<void> {
  if (child.pid === undefined) return;
  const init = await findInit(child.pid);
  if (child.exitCode !== null || child.signalCode !== null) return;
  // With no process 1 it is still starting, and gets no script now.
  killUnlessGone(init ?? -child.pid);
}

async function findInit(parent: number): Promise<number | undefined> {
  const pids = (await readdir('/proc')).filter((name) => /^\d+$/.test(name));
  for (const pid of pids) {
    const status = await readFile(`/proc/${pid}/status`, 'utf8').catch(() => '');
    if (status.includes(`\nPPid:\t${parent}\n`) && /^NSpid:.*\t1$/m.test(status))
      return Number(pid);
  }
  return undefined;
}
