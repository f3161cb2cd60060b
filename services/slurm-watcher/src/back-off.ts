const MOST_POLLS_SKIPPED = 15;

/** Counts failures in a row. After each, twice as many polls go by before the next try. */
export class BackOff {
  failures = 0;
  private notBefore = 0;

  constructor(private readonly pollMs: number) {}

  get isWaiting(): boolean {
    return performance.now() < this.notBefore;
  }

  failed(): void {
    // Several commands may see the same failure.
    if (this.isWaiting) return;
    const skipped = Math.min(2 ** this.failures++ - 1, MOST_POLLS_SKIPPED);
    this.notBefore = performance.now() + (skipped + 0.5) * this.pollMs;
  }

  hurry(): void {
    this.notBefore = 0;
  }

  succeeded(): void {
    this.failures = 0;
    this.hurry();
  }
}
