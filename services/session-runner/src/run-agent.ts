import {
  formatBytes,
  oneLine,
  plural,
  type Agent,
  type Contact,
  type Digest,
  type EventData,
} from '@replab/contracts';
import { INSTANCE, type Assignment, type Lab } from '@replab/host';
import type { RunResult } from '@replab/sandbox';
import { INSIDE, type Driver } from './driver.ts';
import { openGateway } from './gateway/open-gateway.ts';
import type { Trouble } from './gateway/trouble.ts';
import type { HeadNode } from './head-node.ts';
import type { Stage } from './stage.ts';
import { Transcript } from './transcript.ts';
import { Watchdog } from './watchdog.ts';

const MINUTE_MS = 60_000;
const ACTIVITY_EVERY_MS = 100;
const LAST_WORDS_LENGTH = 500;

export interface AgentRun {
  readonly transcript: Digest;
  readonly hosts: Contact[];
  /** A sentence on how it ended, unless it ended well. */
  readonly mishap: string | undefined;
  /** What kept it from its model in the end, if anything did. */
  readonly trouble: Trouble | undefined;
}

export interface Casting {
  readonly turn: EventData<'session.scheduled'>;
  readonly agent: Agent;
  readonly model: string | undefined;
  readonly driver: Driver;
  readonly secrets: Readonly<Record<string, string>>;
  readonly headNode: HeadNode | undefined;
}

interface Heard {
  ended?: { readonly error: string | null };
  stderr: string;
}

/** Runs an agent in a fresh sandbox until it exits or is stopped. */
export async function runAgent(
  lab: Lab,
  assignment: Assignment,
  casting: Casting,
  stage: Stage,
): Promise<AgentRun> {
  const { state, start, key, signal, defer } = assignment;
  const { turn, agent, driver, headNode } = casting;
  const { activity, liveTranscripts } = lab.bus;
  const { timeout_minutes, idle_minutes, command_idle_minutes } = lab.settings.sessions;
  const { command, env, mounts } = driver.launch(turn.role);
  const sandbox = await lab.sandbox();

  const transcript = new Transcript(lab, assignment);
  defer(() => liveTranscripts.discard({ name: state.name, start }));
  const idleMinutes = driver.talkative ? idle_minutes : command_idle_minutes;
  const watchdog = new Watchdog(idleMinutes && idleMinutes * MINUTE_MS);
  const heard: Heard = { stderr: '' };
  let toldAt = -Infinity;
  const onLine = {
    stdout: (line: string) => {
      const sign = driver.read(line);
      if (sign.activity && performance.now() - toldAt > ACTIVITY_EVERY_MS) {
        activity.tell(state.name, sign.activity);
        toldAt = performance.now();
      }
      if (!sign.ended) return;
      heard.ended ??= sign.ended;
      watchdog.sawResult();
    },
    stderr: (line: string) => {
      heard.stderr = `${heard.stderr} ${line}`.slice(-LAST_WORDS_LENGTH);
    },
  };

  const gateway = openGateway(lab, assignment, agent.driver, {
    onProgress: () => watchdog.sawLife(),
    onTrouble: (trouble) => {
      watchdog.sawTrouble(trouble);
      // An agent may go on trying for minutes without a word. The other causes end it at once.
      if (['outage', 'fault'].includes(trouble.cause)) activity.notify(state.name, trouble.detail);
    },
  });
  const result = await sandbox
    .run({
      key,
      owner: INSTANCE,
      command,
      workdir: INSIDE.workspace,
      env: { ...casting.secrets, ...env, ...gateway.env, ...sessionVariables(casting) },
      mounts: [...stage.mounts, ...mounts, ...(headNode ? [headNode.mount] : [])],
      // A session that holds the cluster's key has nowhere else to send it.
      network: turn.role === 'advisor' || headNode ? 'none' : lab.settings.sandbox.network,
      gpus: turn.role !== 'advisor',
      services: [gateway, ...(headNode ? [headNode.tunnel] : [])],
      timeoutMs: timeout_minutes * MINUTE_MS,
      signal: AbortSignal.any([signal, watchdog.signal]),
      onOutput: (piece, stream) => {
        watchdog.sawLife();
        transcript.hear(piece, stream).forEach(onLine[stream]);
      },
    })
    .finally(() => {
      watchdog.dismiss();
      return gateway.close();
    });
  for (const stream of ['stdout', 'stderr'] as const)
    transcript.end(stream).forEach(onLine[stream]);

  const limits = { timeout_minutes, idle_minutes: watchdog.foundIdle ? idleMinutes : undefined };
  return {
    transcript: await transcript.store(),
    hosts: [...result.hosts, ...(headNode?.contacts() ?? [])],
    mishap: mishap(result, heard, limits),
    trouble: gateway.trouble,
  };
}

function sessionVariables({ turn, model }: Casting): Record<string, string> {
  return {
    REPLAB_ROLE: turn.role,
    REPLAB_STEP: turn.step,
    REPLAB_PHASE: turn.phase ?? '',
    REPLAB_ATTEMPT: String(turn.attempt),
    REPLAB_SCRATCH: INSIDE.scratch,
    ...(model !== undefined && { REPLAB_MODEL: model }),
  };
}

function mishap(
  { ended, exitCode, outOfMemory }: RunResult,
  heard: Heard,
  limits: { timeout_minutes: number; idle_minutes: number | undefined },
): string | undefined {
  if (heard.ended?.error) return `The agent ended with an error: ${oneLine(heard.ended.error)}`;
  if (heard.ended || exitCode === 0) return undefined;
  if (ended === 'timed-out') {
    return `The session was stopped at its limit of ${plural(limits.timeout_minutes, 'minute')}.`;
  }
  if (limits.idle_minutes !== undefined) {
    return `The session was stopped after ${plural(limits.idle_minutes, 'minute')} of silence.`;
  }
  if (outOfMemory) return `The session passed its limit of ${formatBytes(outOfMemory)} of memory.`;
  if (ended === 'aborted') return 'The session was stopped.';
  const lastWords = oneLine(heard.stderr, LAST_WORDS_LENGTH);
  return `The agent exited with status ${exitCode ?? ''}${lastWords && ` (${lastWords})`}.`;
}
