import { explain } from '@replab/contracts';
import type { BusOptions } from '@replab/eventlog';
import { Home, Lab, remoteOf, type Caller, type Remote } from '@replab/host';
import { attach } from './embedded/attach.ts';
import { Output, type Screen } from './terminal.ts';
import { blameDisk } from './upkeep/blame-disk.ts';

/** What every command is given. Results go to `out`; progress, notices and errors go to `err`. */
export class Context {
  readonly out: Output;
  readonly err: Output;
  readonly home: Home;
  readonly remote: Remote | undefined;
  exitCode = 0;
  private readonly noticed = new Set<string>();

  constructor(
    readonly env: NodeJS.ProcessEnv,
    streams: Record<'stdout' | 'stderr', Screen>,
    private readonly caller?: Caller,
  ) {
    this.out = new Output(streams.stdout, env);
    this.err = new Output(streams.stderr, env);
    this.home = new Home(env);
    this.remote = remoteOf(env);
  }

  /** Tells the user something, once however often it comes up. */
  readonly notice = (message: string): void => {
    if (this.noticed.has(message)) return;
    this.noticed.add(message);
    this.err.print(this.err.hang(this.err.style('yellow', 'Note: '), message));
  };

  /** Tells of a failure in a service that this command hosts. */
  readonly noticeRetry = (error: unknown): void => {
    this.notice(`${explain(error)} The lab will try again.`);
  };

  /** Lends a connection to the lab. What happens meanwhile goes to the webhooks, even if no lab is up. */
  withLab<Value>(use: (lab: Lab) => Promise<Value>): Promise<Value> {
    return this.withBareLab(async (lab) => {
      if (lab.settings.webhooks.length === 0) return use(lab);
      const { notifyingAfter } = await import('@replab/notifier');
      return notifyingAfter(lab, this.notice, () => use(lab));
    });
  }

  /** The same, and it sends nothing. */
  async withBareLab<Value>(
    use: (lab: Lab) => Promise<Value>,
    purpose: { toRestore?: boolean } = {},
  ): Promise<Value> {
    // Bad settings are refused before anything is started.
    await this.home.settings();
    return this.withServer(async (options) => {
      const lab = await Lab.open(this.home, this.env, options, { ...purpose, caller: this.caller });
      try {
        return await use(lab);
      } finally {
        await lab.close();
      }
    });
  }

  /** Lends the way to the lab's server. The embedded one runs only while someone has it. */
  async withServer<Value>(use: (options: BusOptions) => Promise<Value>): Promise<Value> {
    const { remote, home, env } = this;
    const fail = (error: unknown): never => {
      throw blameDisk(error, home, !remote);
    };
    if (remote) return use({ ...remote, reconnect: true }).catch(fail);
    const { url, storeFolder, leave } = await attach(home, env).catch(fail);
    try {
      return await use({ url, reconnect: false, storeFolder }).catch(fail);
    } finally {
      await leave();
    }
  }
}
