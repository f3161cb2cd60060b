import { unlessAborted } from './connection.ts';

/** Lets as many commands run at once as the server has shown that it allows. */
export class ChannelQueue {
  #limit = Infinity;
  #running = 0;
  readonly #waiting = new Set<() => void>();

  get running(): number {
    return this.#running;
  }

  async enter(signal: AbortSignal): Promise<void> {
    let admit = (): void => undefined;
    const admitted = new Promise<void>((resolve) => (admit = resolve));
    this.#waiting.add(admit);
    this.#admitNext();
    try {
      await unlessAborted(admitted, signal);
    } catch (error) {
      if (!this.#waiting.delete(admit)) this.leave({ refused: false });
      throw error;
    }
  }

  leave({ refused }: { refused: boolean }): void {
    this.#running--;
    if (refused) this.#limit = Math.max(1, this.#running);
    // The server may have been full only for a moment, so try for more when all is quiet.
    else if (this.#running === 0 && this.#waiting.size === 0) this.#limit = Infinity;
    this.#admitNext();
  }

  #admitNext(): void {
    for (const admit of this.#waiting) {
      if (this.#running >= this.#limit) return;
      this.#waiting.delete(admit);
      this.#running++;
      admit();
    }
  }
}
