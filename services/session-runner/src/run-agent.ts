import { StringDecoder } from 'node:string_decoder';
import { oneLine, plural, type EventData } from '@replab/contracts';
import { INSTANCE, type Assignment, type Lab } from '@replab/host';
import { OutputBuffer, type RunResult } from '@replab/sandbox';
import { INSIDE, type Driver } from './driver.ts';
import type { Gateway } from './gateway/gateway.ts';
import type { Stage } from './stage.ts';

const MAX_TRANSCRIPT_BYTES = 32 * 1024 * 1024;
const MAX_LINE_LENGTH = 16 * 1024 * 1024;
/** An agent that has said that it is done gets this long to exit. */
const AFTER_RESULT_MS = 15_000;
const MINUTE_MS = 60_000;
const ACTIVITY_EVERY_MS = 100;

export interface AgentRun {
  readonly transcript: string;
  /** A sentence on how it ended, unless it ended well. */
  readonly mishap: string | undefined;
}

export interface Casting {
  readonly turn: EventData<'session.scheduled'>;
  readonly stage: Stage;
  readonly driver: Driver;
  readonly gateway: Gateway;
}

/** Runs an agent in a fresh sandbox until it exits or passes a deadline. */
export async function runAgent(
  lab: Lab,
  { state, key, signal }: Assignment,
  { turn, stage, driver, gateway }: Casting,
): Promise<AgentRun> {
  const { timeout_minutes, idle_minutes } = lab.settings.sessions;
  const transcript = new OutputBuffer(MAX_TRANSCRIPT_BYTES);
  const stopper = new AbortController();
  const stop = () => stopper.abort();
  const heard: Heard = {};
  let deadline = driver.talkative ? setTimeout(stop, idle_minutes * MINUTE_MS) : undefined;
  let toldAt = -Infinity;

  const onStandardOutput = byLine((line) => {
    const { activity, ended } = driver.read(line);
    if (activity && performance.now() - toldAt > ACTIVITY_EVERY_MS) {
      lab.bus.activity.tell(state.name, activity);
      toldAt = performance.now();
    }
    if (!ended || heard.ended) return;
    heard.ended = ended;
    clearTimeout(deadline);
    deadline = setTimeout(stop, AFTER_RESULT_MS);
  });

  const { command, env, mounts } = driver.launch(turn.role);
  signal.throwIfAborted();
  signal.addEventListener('abort', stop);
  try {
    const result = await (
      await lab.sandbox()
    ).run({
      key,
      owner: INSTANCE,
      command,
      workdir: INSIDE.workspace,
      env: { ...env, ...gateway.env, ...sessionVariables(turn) },
      mounts: [...stage.mounts, ...mounts],
      network: turn.role === 'advisor' ? 'none' : lab.settings.sandbox.network,
      services: [gateway],
      timeoutMs: timeout_minutes * MINUTE_MS,
      signal: stopper.signal,
      onOutput: (chunk, stream) => {
        transcript.append(chunk);
        if (!heard.ended) deadline?.refresh();
        if (stream === 'stdout') onStandardOutput(chunk);
        else heard.stderr = ((heard.stderr ?? '') + chunk.toString()).slice(-500);
      },
    });
    return { transcript: transcript.text(), mishap: mishap(result, heard, lab) };
  } finally {
    clearTimeout(deadline);
    signal.removeEventListener('abort', stop);
  }
}

interface Heard {
  ended?: { readonly error: string | null };
  stderr?: string;
}

function sessionVariables({ role, step, phase, attempt }: Casting['turn']): Record<string, string> {
  return {
    REPLAB_ROLE: role,
    REPLAB_STEP: step,
    REPLAB_PHASE: phase ?? '',
    REPLAB_ATTEMPT: String(attempt),
    REPLAB_SCRATCH: INSIDE.scratch,
  };
}

function mishap({ ended, exitCode }: RunResult, heard: Heard, { settings }: Lab) {
  const { timeout_minutes, idle_minutes } = settings.sessions;
  if (heard.ended?.error) return `The agent ended with an error: ${oneLine(heard.ended.error)}`;
  if (heard.ended || exitCode === 0) return undefined;
  if (ended === 'timed-out') {
    return `The session was stopped at its limit of ${plural(timeout_minutes, 'minute')}.`;
  }
  if (ended === 'aborted') {
    return `The session was stopped after ${plural(idle_minutes, 'minute')} of silence.`;
  }
  const lastWords = oneLine(heard.stderr ?? '', 500);
  return `The agent exited with status ${exitCode ?? ''}${lastWords && ` (${lastWords})`}.`;
}

/** Unlike readline, it holds no more than a bounded part of a line that never ends. */
function byLine(onLine: (line: string) => void): (chunk: Buffer) => void {
  const decoder = new StringDecoder();
  let pending = '';
  return (chunk) => {
    const [first = '', ...rest] = decoder.write(chunk).split('\n');
    if (pending.length < MAX_LINE_LENGTH) pending += first;
    for (const next of rest) {
      onLine(pending);
      pending = next;
    }
  };
}
