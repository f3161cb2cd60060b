import { closeSync, constants, openSync, readSync, writeSync } from 'node:fs';
import { Socket, type OnReadOpts, type SocketConstructorOpts } from 'node:net';
import { errorCode } from '@replab/contracts';

/** The most that a process with no privileges can make a pipe hold. */
const MAX_PIPE_BYTES = 1024 * 1024;
const CHUNK_BYTES = 64 * 1024;
const MAX_LINE_CHARACTERS = 8192;

/** As both reader and writer, the lab never sees an end, and kernels may come and go. */
const open = (path: string) => openSync(path, constants.O_RDWR | constants.O_NONBLOCK);

function unlessItWouldBlock(transfer: () => number): number {
  try {
    return transfer();
  } catch (error) {
    if (errorCode(error) === 'EAGAIN') return 0;
    throw error;
  }
}

/** A named pipe from the sandbox. A chunk is good only until `onChunk` returns. */
export class Inlet {
  private readonly fd: number;
  private readonly socket: Socket;
  private readonly buffer = Buffer.allocUnsafe(CHUNK_BYTES);

  constructor(
    path: string,
    private readonly onChunk: (chunk: Buffer) => void,
    onError: (error: Error) => void,
  ) {
    this.fd = open(path);
    const callback = (length: number) => {
      onChunk(this.buffer.subarray(0, length));
      return true;
    };
    const options: SocketConstructorOpts & { onread: OnReadOpts } = {
      fd: this.fd,
      writable: false,
      onread: { buffer: this.buffer, callback },
    };
    this.socket = new Socket(options).on('error', onError).resume();
  }

  /** Takes in all that has been written so far, and returns even if the writing goes on. */
  drain(): void {
    for (let taken = 0; taken < MAX_PIPE_BYTES && !this.socket.destroyed;) {
      const length = unlessItWouldBlock(() => readSync(this.fd, this.buffer));
      if (length === 0) return;
      this.onChunk(this.buffer.subarray(0, length));
      taken += length;
    }
  }

  close(): void {
    this.socket.destroy();
  }
}

/** A named pipe into the sandbox. */
export class Outlet {
  private readonly fd: number;

  constructor(path: string) {
    this.fd = open(path);
  }

  /** Only a block that meddles can have filled the pipe, and it then runs out of time. */
  say(line: string): void {
    unlessItWouldBlock(() => writeSync(this.fd, `${line}\n`));
  }

  close(): void {
    closeSync(this.fd);
  }
}

/** Turns chunks into lines, in bounded memory. */
export function inLines(onLine: (line: string) => void): (chunk: Buffer) => void {
  const decoder = new TextDecoder();
  let rest = '';
  return (chunk) => {
    const lines = (rest + decoder.decode(chunk, { stream: true })).split('\n');
    rest = (lines.pop() ?? '').slice(0, MAX_LINE_CHARACTERS);
    for (const line of lines) onLine(line.slice(0, MAX_LINE_CHARACTERS));
  };
}
