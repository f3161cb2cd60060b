import type { Workplace } from '../workplace.ts';

export type Watcher = Pick<Workplace, 'signal' | 'tell'>;

/** Work that several audits wait for. It is stopped only when the last of them is aborted. */
export class SharedWork<Result> {
  private readonly stopper = new AbortController();
  private readonly watchers = new Set<Watcher>();
  private result: Promise<Result> | undefined;
  private ended = false;

  /** It starts when it is first waited for. */
  constructor(private readonly work: (all: Watcher) => Promise<Result>) {}

  get isOpen(): boolean {
    return !this.ended && !this.stopper.signal.aborted;
  }

  async waitFor({ signal, tell }: Watcher): Promise<Result> {
    signal.throwIfAborted();
    const watcher = { signal, tell };
    this.watchers.add(watcher);
    const result = (this.result ??= this.work({
      signal: this.stopper.signal,
      tell: (activity) => this.watchers.forEach((one) => one.tell(activity)),
    }).finally(() => (this.ended = true)));

    await new Promise<void>((proceed) => {
      const leave = () => {
        this.watchers.delete(watcher);
        // The last to leave waits for the work to end, so that nothing outlives its audit.
        if (this.watchers.size === 0) this.stopper.abort();
        else proceed();
      };
      const finish = () => {
        signal.removeEventListener('abort', leave);
        proceed();
      };
      signal.addEventListener('abort', leave, { once: true });
      result.then(finish, finish);
    });
    signal.throwIfAborted();
    return result;
  }
}
