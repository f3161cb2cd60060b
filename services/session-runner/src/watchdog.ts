import type { Trouble } from './gateway/trouble.ts';

/** An agent that has said that it is done gets this long to exit. */
const AFTER_RESULT_MS = 15_000;
/** An agent that has been refused for good gets this long to write down where it stands. */
const AFTER_REFUSAL_MS = 3_000;
/** A program may try the model once and then do without it. One that keeps asking is stuck. */
const KEY_REFUSALS = 5;

/** Decides when a session that has not ended by itself is stopped. */
export class Watchdog {
  private readonly stopper = new AbortController();
  private readonly idle: NodeJS.Timeout | undefined;
  private last: NodeJS.Timeout | undefined;
  private keyRefusals = 0;

  /** With no `idleMs`, silence is no fault. */
  constructor(idleMs: number | undefined) {
    this.idle = idleMs === undefined ? undefined : setTimeout(() => this.stop('idle'), idleMs);
  }

  get signal(): AbortSignal {
    return this.stopper.signal;
  }

  get foundIdle(): boolean {
    return this.signal.reason === 'idle';
  }

  sawLife(): void {
    if (!this.last) this.idle?.refresh();
  }

  sawResult(): void {
    this.stopAfter(AFTER_RESULT_MS);
  }

  sawTrouble({ cause }: Trouble): void {
    // The agent is silent because the lab makes it wait.
    if (cause === 'outage') this.sawLife();
    if (cause === 'key-refused') this.keyRefusals += 1;
    if (cause === 'budget' || this.keyRefusals >= KEY_REFUSALS) this.stopAfter(AFTER_REFUSAL_MS);
  }

  dismiss(): void {
    this.stopAfter(0);
    clearTimeout(this.last);
  }

  private stopAfter(delayMs: number): void {
    clearTimeout(this.idle);
    this.last ??= setTimeout(() => this.stop('over'), delayMs);
  }

  private stop(reason: 'idle' | 'over'): void {
    this.stopper.abort(reason);
  }
}
