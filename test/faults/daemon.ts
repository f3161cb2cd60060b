import { once } from 'node:events';
import { appendFileSync, readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { DISK, type Host } from './host.ts';

/** The one program that a host is for. Only a fault ends it, and only that fault starts it again. */
export class Daemon {
  /** All that it has written to standard error, in all its lives. */
  readonly lines: string[] = [];
  private isDoomed = false;
  private ended: Promise<unknown>;

  constructor(
    readonly host: Host,
    private readonly program: { words: string[]; env?: object; ready: string },
    private readonly fail: (error: Error) => void,
  ) {}

  get pid() {
    return Number(readFileSync(this.host.at('daemon.pid'), 'utf8'));
  }

  async start() {
    const { words, env, ready } = this.program;
    const script = `echo $$ >${DISK}/daemon.pid; exec "$@"`;
    const child = this.host.spawn(['sh', '-c', script, 'sh', ...words], { env: { ...env } });
    this.isDoomed = false;
    this.ended = once(child, 'close').then(([code]) => {
      if (this.isDoomed || !this.host.isUp) return;
      const last = this.lines.slice(-8).join('\n');
      this.fail(new Error(`${this.host.name} ended by itself, with status ${code}:\n${last}`));
    });
    await new Promise<void>((resolve) => {
      createInterface(child.stderr).on('line', (line) => {
        this.lines.push(line);
        appendFileSync(this.host.at('daemon.log'), `${line}\n`);
        if (line.includes(ready)) resolve();
      });
    });
  }

  /** kill -9. What it started is left to itself, unless that is asked for too. */
  async kill({ withChildren = false } = {}) {
    const { pid } = this;
    const children = this.host.processes().filter(({ parent }) => withChildren && parent === pid);
    this.isDoomed = true;
    await this.host.shell(
      `kill -9 ${pid}; ${children.map((child) => `kill -9 ${child.pid} || true;`).join(' ')}`,
    );
    await this.ended;
  }
}
