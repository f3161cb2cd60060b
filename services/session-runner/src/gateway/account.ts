import { EventEmitter, once } from 'node:events';
import { explain, oneLine, type Settings, type Usage } from '@replab/contracts';
import type { Asked } from './api.ts';
import type { Used } from './meter.ts';
import { highestCost, priced } from './prices.ts';
import { fault, type Trouble } from './trouble.ts';

/** What the upstream adds to a request of its own accord, such as a prompt that explains tools. */
const HIDDEN_INPUT_TOKENS = 2000;

export interface Amount {
  readonly tokens: number;
  readonly usd: number;
}

/** Where spending is kept. */
export interface Books {
  readonly prices: Settings['prices'];
  /** What is left of the budgets at this moment, or why the session may spend nothing. */
  balance(): Promise<Amount | Trouble>;
  record(usage: Usage): Promise<void>;
}

/** A request's leave to spend. It is released once all that the request used has been charged. */
export interface Permit {
  release(): void;
}

/** One session's spending. However many requests it opens, only one can pass a budget. */
export class Account {
  /** Once anything has gone unrecorded, nothing more may be spent. */
  unrecorded: Trouble | undefined;

  private readonly inFlight = new Set<Amount>();
  private readonly endings = new EventEmitter();
  private queue: Promise<unknown> = Promise.resolve();
  private recorded = Promise.resolve();

  constructor(private readonly books: Books) {}

  /** Waits, in turn, until something would be left were every request in flight to do its worst. */
  admit(asked: Asked, bytes: number, signal: AbortSignal): Promise<Permit | Trouble> {
    // No token is shorter than a byte.
    const input = asked.selfContained ? bytes + HIDDEN_INPUT_TOKENS : Infinity;
    const output = asked.maxOutputTokens;
    const worst = { tokens: input + output, usd: highestCost(input, output, this.books.prices) };
    const admitted = this.queue.then(() => this.waitForRoom(worst, signal));
    this.queue = admitted.catch(() => undefined);
    return admitted;
  }

  async balance(): Promise<Amount | Trouble> {
    await this.recorded;
    const unread = (error: unknown) =>
      fault(`The budget could not be read (${oneLine(explain(error))}).`);
    return this.unrecorded ?? this.books.balance().catch(unread);
  }

  /** Resolves once this part and every earlier one is in the books. Never rejects. */
  charge(used: Used | undefined): Promise<void> {
    this.recorded = this.recorded
      .then(() => used && this.books.record(priced(used, this.books.prices)))
      .catch((error: unknown) => {
        const reason = oneLine(explain(error));
        this.unrecorded = fault(`The model's use could not be recorded (${reason}).`);
      });
    return this.recorded;
  }

  private async waitForRoom(worst: Amount, signal: AbortSignal): Promise<Permit | Trouble> {
    while (true) {
      // Taken first, so that a request that ends meanwhile is in this or in the balance.
      const others = [...this.inFlight];
      const left = await this.balance();
      signal.throwIfAborted();
      if ('cause' in left) return left;
      const covers = (unit: keyof Amount) =>
        left[unit] === Infinity || others.reduce((sum, other) => sum + other[unit], 0) < left[unit];
      if (others.length === 0 || (covers('tokens') && covers('usd'))) break;
      if (others.length === this.inFlight.size) await once(this.endings, 'ended', { signal });
    }
    this.inFlight.add(worst);
    return {
      release: () => {
        this.inFlight.delete(worst);
        this.endings.emit('ended');
      },
    };
  }
}
