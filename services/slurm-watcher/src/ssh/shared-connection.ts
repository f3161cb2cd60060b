import { PassThrough, type Writable } from 'node:stream';
import { setTimeout as pause } from 'node:timers/promises';
import { ChannelQueue } from './channel-queue.ts';
import { unlessAborted, type Connection } from './connection.ts';
import { Input } from './input.ts';
import type { Exchange, Exit, Ssh } from './ssh.ts';
import type { Troubles } from './troubles.ts';

const RETRY_MS = 100;
const TRIES_WHILE_IDLE = 10;

interface Attempt {
  readonly connection: Promise<Connection>;
  readonly cancel: AbortController;
  made?: Connection;
}

interface Run {
  readonly command: string;
  readonly input: Input;
  readonly output: Writable;
  readonly signal: AbortSignal;
}

/** Runs all commands on one connection, and makes another when that is gone. */
export class SharedConnection implements Ssh {
  readonly #connect: (signal: AbortSignal) => Promise<Connection>;
  readonly #troubles: Troubles;
  readonly #queue = new ChannelQueue();
  readonly #runs = new Set<(reason: unknown) => void>();
  #attempt: Attempt | undefined;
  #closing: Promise<unknown> = Promise.resolve();

  constructor(connect: (signal: AbortSignal) => Promise<Connection>, troubles: Troubles) {
    this.#connect = connect;
    this.#troubles = troubles;
  }

  async run(command: string, exchange: Exchange): Promise<Exit> {
    // The first failure is the one that is thrown. Any other follows from it.
    const failure = new AbortController();
    const { signal } = failure;
    const fail = (reason: unknown) => failure.abort(reason);
    const onAbort = () => fail(exchange.signal?.reason);
    if (exchange.signal?.aborted) onAbort();
    exchange.signal?.addEventListener('abort', onAbort);
    this.#runs.add(fail);

    const input = new Input(exchange.input, fail);
    const output = new PassThrough().on('error', () => undefined);
    let reading: Promise<unknown> | undefined;
    const read = async () => {
      await exchange.read(output.iterator({ destroyOnReturn: false }));
      // `resume` does nothing while an iterator that was left unfinished listens.
      // With no listener for its data, the stream would stop again when the iterator lets go later.
      output.removeAllListeners('readable').on('data', () => undefined);
      output.resume();
    };
    try {
      signal.throwIfAborted();
      await unlessAborted(this.#connection(), signal);
      reading = read().catch(fail);
      const exit = await this.#runWhenFree({ command, input, output, signal });
      input.close();
      output.end();
      await unlessAborted(reading, signal);
      return exit;
    } catch (error) {
      fail(error);
      input.close();
      // So that the reader never takes a part of the output for the whole.
      output.destroy(signal.reason as Error);
      await reading;
      throw signal.reason;
    } finally {
      this.#runs.delete(fail);
      exchange.signal?.removeEventListener('abort', onAbort);
    }
  }

  async close(): Promise<void> {
    for (const fail of this.#runs) fail(this.#troubles.broken());
    this.#drop();
    await this.#closing;
  }

  async #runWhenFree(run: Run): Promise<Exit> {
    for (let triesWhileIdle = 0; ;) {
      await this.#queue.enter(run.signal);
      let outcome: Exit | 'no-channel' | undefined;
      try {
        run.signal.throwIfAborted();
        outcome = await tryOnce(await unlessAborted(this.#connection(), run.signal), run);
      } finally {
        if (outcome !== 'no-channel') this.#queue.leave({ refused: false });
      }
      if (outcome !== 'no-channel') return outcome;

      // A command that was hung up on keeps its channel until it exits, or the connection ends.
      const isAlone = this.#queue.running === 1;
      if (isAlone && ++triesWhileIdle === TRIES_WHILE_IDLE) this.#drop();
      if (isAlone) await pause(RETRY_MS);
      this.#queue.leave({ refused: true });
      if (triesWhileIdle === 2 * TRIES_WHILE_IDLE || !run.input.canReplay) {
        throw this.#troubles.noChannel();
      }
    }
  }

  #connection(): Promise<Connection> {
    if (this.#attempt?.made?.isOpen() === false) this.#drop();
    if (this.#attempt) return this.#attempt.connection;

    const cancel = new AbortController();
    const attempt: Attempt = { cancel, connection: this.#connect(cancel.signal) };
    attempt.connection.then(
      (made) => (attempt.made = made),
      () => {
        if (this.#attempt === attempt) this.#attempt = undefined;
      },
    );
    this.#attempt = attempt;
    return attempt.connection;
  }

  #drop(): void {
    const attempt = this.#attempt;
    this.#attempt = undefined;
    attempt?.cancel.abort(this.#troubles.broken());
    const closed = attempt?.connection.then((connection) => connection.close());
    this.#closing = Promise.allSettled([this.#closing, closed]).then(() => undefined);
  }
}

async function tryOnce(connection: Connection, { command, input, output, signal }: Run) {
  const over = new AbortController();
  const starting = connection.start(command);
  try {
    const channel = await unlessAborted(starting, signal);
    if (channel === 'no-channel') return channel;
    signal.addEventListener('abort', () => over.abort(), { signal: over.signal });
    input.feed(channel.stdin, over.signal).catch(() => undefined);
    channel.stdout.pipe(output, { end: false });
    return await unlessAborted(channel.ended, signal);
  } catch (error) {
    starting.then(
      (channel) => channel === 'no-channel' || channel.hangUp(),
      () => undefined,
    );
    throw error;
  } finally {
    over.abort();
  }
}
