import { Readable, type Writable } from 'node:stream';
import { unlessAborted } from './connection.ts';
import type { Exchange } from './ssh.ts';

/** More than a pipe holds, so a channel that has taken this much is known to have started. */
const REPLAY_BYTES = 8 * 1024 * 1024;

/**
 * A command's input, which can be sent again from its start. The system's ssh says only on exit
 * that it got no channel, and by then some of the input is in its pipe.
 */
export class Input {
  readonly #source: Exchange['input'];
  readonly #chunks: AsyncGenerator<Uint8Array, undefined>;
  readonly #fail: (error: unknown) => void;
  #next: Promise<Uint8Array | undefined> | undefined;
  #taken: Uint8Array[] | undefined = [];
  #isClosed = false;

  /** Starts on the source at once, so that a stream which fails to open has a listener. */
  constructor(source: Exchange['input'], fail: (error: unknown) => void) {
    this.#chunks = (async function* () {
      yield* source;
      return undefined;
    })();
    this.#source = source;
    this.#fail = fail;
    this.#next = this.#pull();
  }

  get canReplay(): boolean {
    return this.#taken !== undefined;
  }

  /** Sends all of it, or as much as the command takes. The signal makes this throw. */
  async feed(stdin: Writable, until: AbortSignal): Promise<void> {
    // A command need not read all of its input.
    stdin.on('error', () => undefined);
    let sent = 0;
    for (let index = 0; ; index++) {
      const replayed = this.#taken?.[index];
      const chunk = replayed ?? (await unlessAborted((this.#next ??= this.#pull()), until));
      if (chunk === undefined) break;
      if (!replayed) {
        this.#taken?.push(Buffer.from(chunk));
        this.#next = undefined;
      }
      const failed = await unlessAborted(new Promise((done) => stdin.write(chunk, done)), until);
      if (failed) return;
      sent += chunk.length;
      if (sent > REPLAY_BYTES) this.#taken = undefined;
    }
    until.throwIfAborted();
    stdin.end();
  }

  close(): void {
    this.#isClosed = true;
    // An iterator that waits for a chunk does not return until it has one.
    if (this.#source instanceof Readable) this.#source.destroy();
    this.#chunks.return(undefined).catch(() => undefined);
  }

  #pull(): Promise<Uint8Array | undefined> {
    return this.#chunks.next().then(
      ({ value }) => value,
      (error: unknown) => {
        if (!this.#isClosed) this.#fail(error);
        return undefined;
      },
    );
  }
}
