import { randomBytes } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { isRefusal, type Refusal, type SlurmSettings } from '@replab/contracts';
import pLimit from 'p-limit';
import { BackOff } from './back-off.ts';
import { clusterFault, TASKS, type Script } from './faults.ts';
import type { Exchange, Ssh } from './ssh/ssh.ts';

/** All that the login shell ever sees. sh, bash, zsh, csh and fish take it alike. */
const COMMAND = `bash -c 'read -r script && eval "$(base64 -d <<< "$script")"'`;

const MAX_REPLY_BYTES = 64 * 1024 ** 2;
/** For each of the two kinds, so that no transfer holds up a poll. sshd allows ten in all. */
const AT_ONCE = 3;
const DEADLINE_MS = { quick: 5 * 60_000, slow: 24 * 3_600_000 };

export interface Asking {
  readonly input?: Exchange['input'];
  readonly signal?: AbortSignal;
}

/** A script's output, by the names that it gave to `section`. */
export type Reply = ReadonlyMap<string, string>;

export function remoteFile(name: string): Promise<string> {
  return readFile(new URL(`../remote/${name}`, import.meta.url), 'utf8');
}

export function isConnectionTrouble(error: unknown): error is Refusal {
  return isRefusal(error, 'cluster-unreachable') || isRefusal(error, 'cluster-login');
}

/** Runs the scripts of remote/ on the login node, and spares one that cannot be reached. */
export class Shell {
  private readonly turns = { quick: pLimit(AT_ONCE), slow: pLimit(AT_ONCE) };
  readonly backOff: BackOff;
  private trouble: Refusal | undefined;

  constructor(
    private readonly ssh: Ssh,
    private readonly settings: SlurmSettings,
  ) {
    this.backOff = new BackOff(settings.poll_seconds * 1000);
  }

  async ask(script: Script, words: readonly string[], asking: Asking = {}): Promise<Reply> {
    const reply = new Map<string, string>();
    await this.run(script, words, asking, async (output, marker) => {
      const pieces = [];
      let bytes = 0;
      for await (const piece of output) {
        if ((bytes += piece.length) > MAX_REPLY_BYTES)
          throw clusterFault(script, 'too much output');
        pieces.push(piece);
      }
      for (const part of Buffer.concat(pieces).toString().split(`\n${marker} `).slice(1)) {
        const [, name = '', text = ''] = /^(.*)\n?([^]*?)\n?$/.exec(part) ?? [];
        reply.set(name, text);
      }
    });
    return reply;
  }

  /** For a script whose output is one stream of bytes. */
  download(script: Script, words: readonly string[], read: Exchange['read'], asking: Asking) {
    return this.run(script, words, asking, read);
  }

  close(): Promise<void> {
    return this.ssh.close();
  }

  private async run(
    script: Script,
    words: readonly string[],
    { input = [], signal }: Asking,
    read: (output: AsyncIterable<Uint8Array>, marker: string) => Promise<void>,
  ): Promise<void> {
    if (words.some((word) => /[\n\0]/.test(word))) throw new Error('A word has a line break.');
    const marker = randomBytes(12).toString('hex');
    const start = `\n${marker} start\n`;
    const source = Buffer.from(await this.source(script)).toString('base64');
    async function* request() {
      yield Buffer.from([source, marker, words.length, ...words, ''].join('\n'));
      yield* input;
    }

    const { pace } = TASKS[script];
    const heard = { start: false };
    const { status, stderr } = await this.turns[pace](async () => {
      if (this.trouble && this.backOff.isWaiting) throw this.trouble;
      const deadline = AbortSignal.timeout(DEADLINE_MS[pace]);
      try {
        const exit = await this.ssh.run(COMMAND, {
          input: request(),
          read: (output) => read(after(start, output, heard), marker),
          signal: signal ? AbortSignal.any([signal, deadline]) : deadline,
        });
        this.backOff.succeeded();
        return exit;
      } catch (error) {
        if (isConnectionTrouble(error)) {
          this.trouble = error;
          this.backOff.failed();
        }
        throw deadline.aborted ? clusterFault(script, 'it timed out') : error;
      }
    });
    if (status === 0 && heard.start) return;
    const said = stderr.split(start).at(-1)?.replaceAll(marker, '…') ?? '';
    throw clusterFault(script, said, { started: heard.start });
  }

  private async source(script: Script): Promise<string> {
    const preamble = this.settings.login_preamble;
    return [
      `has_preamble=${preamble && 'yes'}\nlogin_preamble() { :\n${preamble}\n}`,
      await remoteFile('prelude.sh'),
      await remoteFile(`${script}.sh`),
    ].join('\n');
  }
}

/** The bytes that follow the first `start`. */
async function* after(start: string, output: AsyncIterable<Uint8Array>, heard: { start: boolean }) {
  let held = Buffer.alloc(0);
  for await (const piece of output) {
    if (heard.start) {
      yield piece;
      continue;
    }
    held = Buffer.concat([held.subarray(-start.length), piece]);
    heard.start = held.includes(start);
    if (heard.start) yield held.subarray(held.indexOf(start) + start.length);
  }
}
