import { execFile } from 'node:child_process';
import { closeSync, constants, openSync } from 'node:fs';
import { Socket } from 'node:net';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { PIPES } from './init.ts';
import type { Mount, RunSpec } from './sandbox.ts';

const STREAMS = ['stdout', 'stderr'] as const;

export function pipeMounts(folder: string): Mount[] {
  return STREAMS.map((name) => ({
    source: join(folder, name),
    target: PIPES[name],
    writable: true,
  }));
}

/**
 * Makes real pipes in `folder`, and reads them until `run` is over and every writer has let go.
 * What Node calls a pipe is a socket, on which a script's `echo > /dev/stderr` fails, and Docker
 * drops what a client has not read two seconds after a container ends.
 */
export async function withOutputPipes<Result>(
  folder: string,
  onOutput: NonNullable<RunSpec['onOutput']>,
  run: () => Promise<Result>,
): Promise<Result> {
  await promisify(execFile)('mkfifo', STREAMS, { cwd: folder, env: { PATH: '/usr/bin:/bin' } });
  const pipes = STREAMS.map((name) => {
    const readEnd = openSync(join(folder, name), constants.O_RDONLY | constants.O_NONBLOCK);
    // Held open, or the reader would see an end before the sandbox has begun.
    const writeEnd = openSync(join(folder, name), constants.O_WRONLY);
    const reader = new Socket({ fd: readEnd, writable: false });
    reader.on('data', (chunk: Buffer) => onOutput(chunk, name));
    const failure = new Promise<Error | undefined>((settled) => {
      reader.on('error', settled).on('close', () => settled(undefined));
    });
    return { reader, writeEnd, failure };
  });

  try {
    const result = await run().finally(() => pipes.forEach(({ writeEnd }) => closeSync(writeEnd)));
    for (const pipe of pipes) {
      const failure = await pipe.failure;
      if (failure) throw failure;
    }
    return result;
  } finally {
    // After an error there may be a writer that could not be killed.
    for (const { reader } of pipes) reader.destroy();
  }
}
