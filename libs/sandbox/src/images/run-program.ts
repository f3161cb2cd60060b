import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { basename } from 'node:path';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { errorCode, Refusal } from '@replab/contracts';
import { killUnlessGone } from '../kill.ts';

export interface ProgramOptions {
  readonly env?: NodeJS.ProcessEnv;
  readonly signal: AbortSignal;
  readonly input?: NodeJS.ReadableStream;
  readonly onLine: (line: string) => void;
  /** Takes standard output, which otherwise goes to `onLine` too. */
  readonly read?: (output: Readable) => unknown;
}

/** Runs a program to its end, and fails if it does. The signal kills it with all that it started. */
export async function runProgram(
  program: string,
  words: readonly string[],
  { env, signal, input, onLine, read }: ProgramOptions,
): Promise<void> {
  signal.throwIfAborted();
  const child = spawn(program, words, { ...(env && { env }), cwd: '/', detached: true });
  await once(child, 'spawn').catch((cause: unknown) => {
    if (errorCode(cause) !== 'ENOENT') throw cause;
    const remedy = `Install it with \`sudo apt-get install ${program}\`.`;
    throw new Refusal('machine-lacks', `Building an image needs ${program}.`, remedy, { cause });
  });
  const kill = () => {
    if (child.pid) killUnlessGone(-child.pid);
  };
  signal.addEventListener('abort', kill);
  if (signal.aborted) kill();

  const readLines = (stream: Readable) => createInterface(stream).on('line', onLine);
  readLines(child.stderr);
  const [, fed, taken] = await Promise.allSettled([
    once(child, 'close'),
    input ? pipeline(input, child.stdin) : child.stdin.end(),
    (read ?? readLines)(child.stdout),
  ]);
  signal.removeEventListener('abort', kill);
  signal.throwIfAborted();
  if (taken.status === 'rejected') throw taken.reason;
  if (child.exitCode !== 0) {
    const end = child.signalCode ?? `status ${child.exitCode ?? ''}`;
    throw new Error(`${basename(program)} ended with ${end}.`);
  }
  if (fed.status === 'rejected') throw fed.reason;
}
