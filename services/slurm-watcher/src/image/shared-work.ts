import { unlessAborted } from '../ssh/connection.ts';

interface Run<Result> {
  readonly result: Promise<Result>;
  readonly stopper: AbortController;
  waiting: number;
}

/** Work that is done once for all who ask while it lasts, and stops when the last of them has left. */
export class SharedWork<Result> {
  private run: Run<Result> | undefined;

  constructor(private readonly work: (signal: AbortSignal) => Promise<Result>) {}

  async join(signal: AbortSignal): Promise<Result> {
    signal.throwIfAborted();
    const run = (this.run ??= this.start());
    run.waiting++;
    try {
      return await unlessAborted(run.result, signal);
    } finally {
      if (--run.waiting === 0) {
        this.run = undefined;
        run.stopper.abort();
        // A process that is stopping must not leave before the work has cleaned up.
        await run.result.catch(() => undefined);
      }
    }
  }

  private start(): Run<Result> {
    const stopper = new AbortController();
    return { result: this.work(stopper.signal), stopper, waiting: 0 };
  }
}
