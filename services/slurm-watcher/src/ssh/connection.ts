import type { Readable, Writable } from 'node:stream';
import type { SlurmSettings } from '@replab/contracts';
import type { Exit } from './ssh.ts';
import type { Troubles } from './troubles.ts';

const KEPT_CHARACTERS = 16_384;

export interface Timing {
  readonly connectSeconds: number;
  readonly keepAliveSeconds: number;
  /** So many keep-alives may go unanswered before the connection counts as broken. */
  readonly keepAliveMisses: number;
}

/** All that it takes to make a connection. */
export interface Route {
  readonly settings: SlurmSettings;
  readonly env: NodeJS.ProcessEnv;
  readonly timing: Timing;
  readonly troubles: Troubles;
}

/** One try at running a command. */
export interface Channel {
  readonly stdin: Writable;
  readonly stdout: Readable;
  /**
   * Settles once all the output is read, and is refused if the connection breaks. With `no-channel`
   * the server allowed no more commands at once, and this one never started.
   */
  readonly ended: Promise<Exit | 'no-channel'>;
  hangUp(): void;
}

/** What the two kinds of SSH have to provide. */
export interface Connection {
  isOpen(): boolean;
  start(command: string): Promise<Channel | 'no-channel'>;
  close(): Promise<void>;
}

/** Gives the end of the text that a stream has carried so far. */
export function tailOf(stream: Readable): () => string {
  let tail = '';
  stream.setEncoding('utf8').on('data', (text: string) => {
    tail = (tail + text).slice(-KEPT_CHARACTERS);
  });
  return () => tail;
}

/** The outcome of some work, unless the signal comes first. The work itself goes on. */
export async function unlessAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  let onAbort = (): void => undefined;
  const aborted = new Promise<never>((_, reject) => {
    onAbort = () => reject(signal.reason as Error);
  });
  if (signal.aborted) onAbort();
  signal.addEventListener('abort', onAbort);
  try {
    return await Promise.race([aborted, work]);
  } finally {
    signal.removeEventListener('abort', onAbort);
  }
}
