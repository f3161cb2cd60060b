import { join } from 'node:path';
import type { Language } from '@replab/contracts';
import { Inlet, inLines, Outlet } from './pipes.ts';
import type { Piece } from './pieces.ts';

/** How a block ended. A `line` is as kernels count them, and 0 if unknown. */
export type Ending =
  | { readonly how: 'ok' }
  | { readonly how: 'failed'; readonly line: number; readonly message: string }
  | { readonly how: 'died'; readonly line: number; readonly status: number }
  | { readonly how: 'timeout'; readonly line: number };

/** The lab's end of the talk with one language's kernel. kernels/driver.sh has the protocol. */
export class Kernel {
  /** The line that the running block was last known to be at. */
  line = 0;
  private readonly requests: Outlet;
  private readonly replies: Inlet;
  private state: 'absent' | 'running' | 'ending' = 'absent';
  private inStack = false;
  private onEnding: ((ending: Ending) => void) | undefined;
  private onStack: (() => void) | undefined;

  constructor(
    folder: string,
    language: Language,
    private readonly onReady: () => void,
    onError: (error: Error) => void,
  ) {
    this.requests = new Outlet(join(folder, `${language}.in`));
    const onChunk = inLines((reply) => this.hear(reply));
    this.replies = new Inlet(join(folder, `${language}.out`), onChunk, onError);
  }

  run({ index, first }: Piece): Promise<Ending> {
    this.onEnding = undefined;
    this.replies.drain();
    this.line = 0;
    if (this.state === 'absent') this.requests.say('start');
    this.state = 'running';
    this.requests.say(`${index} ${first}`);
    return new Promise((ended) => (this.onEnding = ended));
  }

  /** Has a busy Python kernel bring `line` up to date. It may never answer. */
  askWhere(): Promise<void> {
    this.requests.say('where');
    return new Promise((told) => (this.onStack = told));
  }

  /** Lets it exit as a script does, which writes out the files and plots that are still open. */
  end(): void {
    this.state = 'ending';
    this.requests.say('end');
  }

  close(): void {
    this.requests.close();
    this.replies.close();
  }

  private hear(reply: string): void {
    const [, word = reply, digits, message = ''] = /^(\w+) (\d{1,9})(?: (.*))?$/s.exec(reply) ?? [];
    const number = Number(digits ?? 0);
    if (word === 'ready') this.onReady();
    else if (word === 'at') this.line = number;
    else if (word === 'ok') this.onEnding?.({ how: 'ok' });
    else if (word === 'failed') this.onEnding?.({ how: 'failed', line: number, message });
    else if (word === 'exit') this.exited(number);
    else this.hearOfStack(reply);
  }

  private exited(status: number): void {
    if (this.state === 'ending') {
      // That was the kernel, and this is for its driver.
      this.end();
      return;
    }
    this.state = 'absent';
    this.onEnding?.(status === 0 ? { how: 'ok' } : { how: 'died', line: this.line, status });
  }

  /** Python's faulthandler lists the frames from the innermost. */
  private hearOfStack(text: string): void {
    if (text.includes('most recent call first')) this.inStack = true;
    const line = /^ +File "<paper>", line (\d+)/.exec(text)?.[1];
    if (!this.inStack || line === undefined) return;
    this.inStack = false;
    this.line = Number(line);
    this.onStack?.();
  }
}
