import { join } from 'node:path';
import type { Language } from '@replab/contracts';
import { OutputBuffer, type RunResult, type RunSpec, type Sandbox } from '@replab/sandbox';
import { Kernel, type Ending } from './kernel.ts';
import type { Layout } from './layout.ts';
import type { Piece } from './pieces.ts';
import { Inlet } from './pipes.ts';
import type { Printout } from './printout.ts';

/** Node's timers fire at once when asked to wait for longer. */
const MAX_TIMEOUT_MS = 2 ** 31 - 1;
const KILLED = 137;
const WHERE_SECONDS = 0.2;

export type Printouts = Readonly<Record<'stdout' | 'stderr', Printout>>;

/**
 * One sandbox with its kernels. Replies have pipes of their own, and a kernel replies only when all
 * that its block printed is written, so emptying the output's pipes then is all that parts blocks.
 */
export class Session {
  /** Whether the sandbox is gone, or on its way. */
  over = false;
  private readonly kernels = new Map<Language, Kernel>();
  private readonly outputs: Inlet[];
  private readonly killer = new AbortController();
  private readonly complaint = new OutputBuffer(4096);
  private readonly ready: Promise<unknown>;
  private readonly result: Promise<RunResult>;
  private printouts: Printouts | undefined;
  private fault: Error | undefined;

  constructor(
    sandbox: Sandbox,
    { folder, languages }: Layout,
    spec: RunSpec & { readonly signal: AbortSignal },
  ) {
    const onError = (error: Error) => {
      this.fault ??= error;
      this.killer.abort();
    };
    this.outputs = (['stdout', 'stderr'] as const).map(
      (name) =>
        new Inlet(join(folder, name), (chunk) => this.printouts?.[name].append(chunk), onError),
    );
    const greeting = (language: Language) =>
      new Promise<void>((ready) => {
        this.kernels.set(language, new Kernel(folder, language, ready, onError));
      });
    this.ready = Promise.all(languages.map(greeting));

    const kill = () => this.killer.abort();
    spec.signal.addEventListener('abort', kill);
    if (spec.signal.aborted) kill();
    this.result = sandbox
      .run({
        ...spec,
        signal: this.killer.signal,
        onOutput: (chunk) => this.complaint.append(chunk),
      })
      .then((result) => {
        spec.signal.throwIfAborted();
        if (this.fault) throw this.fault;
        return result;
      })
      .finally(() => {
        this.over = true;
        spec.signal.removeEventListener('abort', kill);
      });
  }

  /** The time that a sandbox takes to start is no block's. */
  async started(): Promise<void> {
    const gone = await Promise.race([this.ready.then(() => undefined), this.result]);
    if (!gone) return;
    const reason = this.complaint.text().trim() || `status ${gone.exitCode ?? 'unknown'}`;
    throw new Error(`The sandbox ended before it could run a block: ${reason}`);
  }

  async run(piece: Piece, printouts: Printouts, seconds: number): Promise<Ending> {
    const kernel = this.kernels.get(piece.block.language);
    if (!kernel) throw new Error(`There is no kernel for ${piece.block.language}.`);
    this.printouts = printouts;
    const ending = await within(seconds, [
      kernel.run(piece),
      this.result.then(({ exitCode }): Ending => ({
        how: 'died',
        line: kernel.line,
        status: exitCode ?? KILLED,
      })),
    ]);
    for (const output of this.outputs) output.drain();
    this.printouts = undefined;
    if (ending) return ending;
    if (piece.block.language === 'python') await within(WHERE_SECONDS, [kernel.askWhere()]);
    this.over = true;
    this.killer.abort();
    return { how: 'timeout', line: kernel.line };
  }

  /** Gives the kernels `seconds` to exit, and resolves once every process is dead. */
  async close(seconds: number): Promise<RunResult> {
    try {
      for (const kernel of this.kernels.values()) kernel.end();
      await within(seconds, [this.result]);
      this.killer.abort();
      return await this.result;
    } finally {
      for (const pipe of [...this.outputs, ...this.kernels.values()]) pipe.close();
    }
  }
}

async function within<Value>(seconds: number, outcomes: readonly Promise<Value>[]) {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<undefined>((passed) => {
    timer = setTimeout(() => passed(undefined), Math.min(seconds * 1000, MAX_TIMEOUT_MS));
  });
  return Promise.race([...outcomes, late]).finally(() => clearTimeout(timer));
}
