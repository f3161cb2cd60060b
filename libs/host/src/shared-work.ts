/** One who waits for work: how they leave, and how they hear what it is doing. */
export interface Waiter {
  readonly signal: AbortSignal;
  readonly tell: (activity: string) => void;
}

/** Work that is done once for all who wait for it. It is stopped only when the last of them is aborted. */
export class SharedWork<Result> {
  private readonly stopper = new AbortController();
  private readonly waiters = new Set<Waiter>();
  private result: Promise<Result> | undefined;
  private ended = false;

  /** It starts when it is first waited for. */
  constructor(private readonly work: (all: Waiter) => Promise<Result>) {}

  get isOpen(): boolean {
    return !this.ended && !this.stopper.signal.aborted;
  }

  async waitFor({ signal, tell }: Waiter): Promise<Result> {
    signal.throwIfAborted();
    const waiter = { signal, tell };
    this.waiters.add(waiter);
    const result = (this.result ??= this.work({
      signal: this.stopper.signal,
      tell: (activity) => this.waiters.forEach((one) => one.tell(activity)),
    }).finally(() => (this.ended = true)));

    await new Promise<void>((proceed) => {
      const leave = () => {
        this.waiters.delete(waiter);
        // The last to leave waits for the work to end, so that nothing outlives them.
        if (this.waiters.size === 0) this.stopper.abort();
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
