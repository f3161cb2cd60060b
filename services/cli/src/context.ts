import { Home, Lab } from '@replab/host';
import { attach } from './embedded/attach.ts';
import { Output } from './terminal.ts';

/** What every command is given. Results go to `out`; progress, notices and errors go to `err`. */
export class Context {
  readonly out: Output;
  readonly err: Output;
  readonly home: Home;
  exitCode = 0;
  private readonly noticed = new Set<string>();

  constructor(
    readonly env: NodeJS.ProcessEnv,
    streams: Record<'stdout' | 'stderr', NodeJS.WriteStream>,
  ) {
    this.out = new Output(streams.stdout, env);
    this.err = new Output(streams.stderr, env);
    this.home = new Home(env);
  }

  /** Tells the user something, once however often it comes up. */
  readonly notice = (message: string): void => {
    if (this.noticed.has(message)) return;
    this.noticed.add(message);
    this.err.print(this.err.hang(this.err.style('yellow', 'Note: '), message));
  };

  /** Lends a connection to the lab. The embedded server runs only while someone has one. */
  async withLab<Value>(use: (lab: Lab) => Promise<Value>): Promise<Value> {
    const remote = this.env['REPLAB_NATS_URL']?.trim();
    // Bad settings are refused before anything is started.
    await this.home.settings();
    const server = remote ? { url: remote, leave: undefined } : await attach(this.home, this.env);
    try {
      const lab = await Lab.open(this.home, this.env, {
        url: server.url,
        reconnect: !server.leave,
      });
      try {
        return await use(lab);
      } finally {
        await lab.close();
      }
    } finally {
      await server.leave?.();
    }
  }
}
