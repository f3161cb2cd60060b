/** Looks at one history. It may ask to be called again after that many milliseconds. */
export type Reaction = (name: string) => Promise<number | undefined>;

const MAX_CONCURRENT = 16;
const FIRST_RETRY_MS = 500;
const LAST_RETRY_MS = 60_000;

/**
 * Calls a reaction for each name that is woken: never twice at once for one name, and once for
 * any number of wakings that come meanwhile. A name that fails is tried again, and holds up no other.
 */
export class Dispatcher {
  private readonly waiting = new Set<string>();
  private readonly running = new Map<string, Promise<void>>();
  private readonly timers = new Map<string, NodeJS.Timeout>();
  private readonly failures = new Map<string, number>();
  private stopped = false;

  constructor(
    private readonly react: Reaction,
    private readonly listener: {
      failed(name: string, error: unknown): void;
      /** Every waking so far has been handled, but for those of the failing names. */
      idle(failing: string[]): void;
    },
  ) {}

  wake(name: string): void {
    this.waiting.add(name);
    this.pump();
  }

  async stop(): Promise<void> {
    this.stopped = true;
    await Promise.all(this.running.values());
    for (const timer of this.timers.values()) clearTimeout(timer);
  }

  private pump(): void {
    for (const name of this.waiting) {
      if (this.stopped || this.running.size >= MAX_CONCURRENT) return;
      if (this.running.has(name)) continue;
      this.waiting.delete(name);
      // It starts only once it is listed as running, so a reaction may wake its own name.
      const turn = Promise.resolve()
        .then(() => this.turn(name))
        .finally(() => {
          this.running.delete(name);
          this.pump();
          if (this.running.size === 0 && this.waiting.size === 0) {
            this.listener.idle([...this.failures.keys()]);
          }
        });
      this.running.set(name, turn);
    }
  }

  private async turn(name: string): Promise<void> {
    clearTimeout(this.timers.get(name));
    this.timers.delete(name);
    let delayMs: number | undefined;
    try {
      delayMs = await this.react(name);
      this.failures.delete(name);
    } catch (error) {
      const failures = this.failures.get(name) ?? 0;
      this.failures.set(name, failures + 1);
      delayMs = Math.min(FIRST_RETRY_MS * 2 ** failures, LAST_RETRY_MS);
      this.listener.failed(name, error);
    }
    if (delayMs === undefined) return;
    const timer = setTimeout(() => this.wake(name), delayMs);
    this.timers.set(name, timer);
  }
}
