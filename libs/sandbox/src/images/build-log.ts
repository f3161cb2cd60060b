import { appendFileSync, writeFileSync } from 'node:fs';
import { oneLine } from '@replab/contracts';

const TAIL_LINES = 15;
const LONGEST_LINE = 2000;

export interface BuildListener {
  /** The step before it, if any, has succeeded. */
  onStep(title: string): void;
  onLine(line: string): void;
}

/** What a build says: all of it in a file, and its end in memory, with no passwords in either. */
export class BuildLog {
  title = '';
  /** The last lines of the present step. */
  tail: readonly string[] = [];

  constructor(
    readonly path: string,
    private readonly listener: BuildListener,
  ) {
    writeFileSync(path, '');
  }

  step(title: string): void {
    this.title = title;
    this.tail = [];
    appendFileSync(this.path, `== ${title}\n`);
    this.listener.onStep(title);
  }

  readonly line = (text: string): void => {
    const line = withoutLogins(oneLine(text, Infinity)).slice(0, LONGEST_LINE);
    if (line === '') return;
    this.tail = [...this.tail, line].slice(-TAIL_LINES);
    appendFileSync(this.path, `${line}\n`);
    this.listener.onLine(line);
  };
}

export function withoutLogins(text: string): string {
  return text.replace(/:\/\/[^\s/@]+@/g, '://***@');
}
