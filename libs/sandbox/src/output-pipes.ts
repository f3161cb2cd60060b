import { execFile } from 'node:child_process';
import { closeSync, constants, openSync } from 'node:fs';
import { Socket } from 'node:net';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { Launch } from './runtime.ts';

export interface OutputPipes {
  readonly paths: { readonly stdout: string; readonly stderr: string };
  /** Descriptors to write to. */
  readonly stdout: number;
  readonly stderr: number;
  /** Lets go of the descriptors, and resolves when every other writer has too and all is read. */
  drain(): Promise<void>;
  /** Stops reading, so that `drain` does not wait for a writer that could not be killed. */
  abandon(): void;
}

/**
 * Real pipes, made in `folder`. What Node calls a pipe is a socket, on which a script's
 * `echo > /dev/stderr` fails.
 */
export async function openOutputPipes(
  folder: string,
  onOutput: Launch['onOutput'],
): Promise<OutputPipes> {
  await promisify(execFile)('mkfifo', ['stdout', 'stderr'], {
    cwd: folder,
    env: { PATH: '/usr/bin:/bin' },
  });
  const open = (stream: 'stdout' | 'stderr') => {
    const path = join(folder, stream);
    const readEnd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    const writeEnd = openSync(path, constants.O_WRONLY);
    const reader = new Socket({ fd: readEnd, writable: false });
    reader.on('data', (chunk: Buffer) => onOutput(chunk, stream));
    const failure = new Promise<Error | undefined>((settled) => {
      reader.on('error', settled).on('close', () => settled(undefined));
    });
    return { path, reader, writeEnd, failure };
  };
  const stdout = open('stdout');
  const stderr = open('stderr');

  return {
    paths: { stdout: stdout.path, stderr: stderr.path },
    stdout: stdout.writeEnd,
    stderr: stderr.writeEnd,
    abandon() {
      stdout.reader.destroy();
      stderr.reader.destroy();
    },
    async drain() {
      closeSync(stdout.writeEnd);
      closeSync(stderr.writeEnd);
      const failure = (await stdout.failure) ?? (await stderr.failure);
      if (failure) throw failure;
    },
  };
}
