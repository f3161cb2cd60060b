import type { Output } from '../terminal.ts';

const REDRAW_MS = 250;

/** A line for each step of an image's build. A terminal also gets the clock and the latest output. */
export class BuildProgress {
  private readonly began = Date.now();
  private step: { title: string; began: number } | undefined;
  private latest = '';
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly err: Output,
    private readonly subject: string,
  ) {}

  onStart(builder: string, base: string): void {
    this.err.print(this.err.hang('', `Building ${this.subject} with ${builder}, from ${base}.`));
    this.timer = setInterval(() => this.redraw(), REDRAW_MS);
  }

  onStep(title: string): void {
    this.endStep();
    this.step = { title, began: Date.now() };
    this.latest = '';
    // A log has no passing line, so it says what begins, and when.
    if (!this.err.isTerminal) this.err.print(`${clock(this.began)}  ${title}`);
  }

  onLine(line: string): void {
    this.latest = line;
  }

  stop(): void {
    clearInterval(this.timer);
  }

  /** Gives the seconds that it all took. */
  finish(): number {
    this.endStep();
    this.err.print(`${clock(this.began)}  ${this.err.isTerminal ? 'in all' : 'Done'}`);
    return Math.round((Date.now() - this.began) / 100) / 10;
  }

  private redraw(): void {
    if (this.step)
      this.err.passing(`${clock(this.step.began)}  ${this.step.title}  ${this.latest}`);
  }

  private endStep(): void {
    if (!this.step || !this.err.isTerminal) return;
    this.err.print(`${clock(this.step.began)}  ${this.step.title} ${this.err.style('green', '✓')}`);
  }
}

function clock(since: number): string {
  const seconds = Math.floor((Date.now() - since) / 1000);
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, '0')}`.padStart(6);
}
