import { fork, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { MAX_PARSE_MS, MAX_PARSER_HEAP_MIB, MAX_WAIT_MS } from './limits.ts';
import type { Job, Obstacle, Parsed } from './parts.ts';

/** The same file, whether this module runs from its source or compiled. The bundle has its own. */
const PROGRAM = new URL('../../dist/documents/parser/main.js', import.meta.url);
/** The parser keeps its own time. It is killed this much later, if it is stuck in native code. */
const GRACE_MS = 10_000;
const IDLE_MS = 5 * 60_000;

// A process and not a thread: a thread that runs out of memory can take the server with it.
let parser: ChildProcess | undefined;
let queue: Promise<unknown> = Promise.resolve();
let idle: NodeJS.Timeout | undefined;

/** The JSON of what was `Parsed`. Jobs take turns, and each is made only when its turn comes. */
export function parseApart(job: () => Promise<Job>, limitMs = MAX_PARSE_MS): Promise<string> {
  const since = performance.now();
  const answer = queue.then(async () =>
    performance.now() - since > MAX_WAIT_MS ? stoppedBy('busy') : ask(await job(), limitMs),
  );
  queue = answer.catch(() => undefined);
  return answer;
}

export async function closeDocuments(): Promise<void> {
  const ending = parser;
  parser = undefined;
  clearTimeout(idle);
  ending?.ref();
  if (ending?.kill('SIGKILL')) await once(ending, 'exit');
}

function stoppedBy(obstacle: Obstacle): string {
  return JSON.stringify({ obstacle } satisfies Parsed);
}

function start(): ChildProcess {
  const child = fork(PROGRAM, {
    execArgv: [`--max-old-space-size=${MAX_PARSER_HEAP_MIB}`],
    env: {},
    serialization: 'advanced',
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
  });
  const forget = () => {
    if (parser === child) parser = undefined;
  };
  child.on('error', forget).on('exit', forget).unref();
  child.channel?.unref();
  return child;
}

function ask(job: Job, limitMs: number): Promise<string> {
  clearTimeout(idle);
  const child = (parser ??= start());
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => {
      onAnswer(stoppedBy('time'));
      void closeDocuments();
    }, limitMs + GRACE_MS);
    function finish() {
      clearTimeout(timer);
      child.off('message', onAnswer).off('exit', onExit).off('error', onError);
      idle = setTimeout(() => void closeDocuments(), IDLE_MS).unref();
    }
    function onAnswer(answer: string) {
      finish();
      resolve(answer);
    }
    function onError(error: Error) {
      finish();
      reject(error);
    }
    function onExit(status: number | null) {
      // V8 ends by a signal when its heap is full. A status means that the parser cannot start.
      if (status === null) onAnswer(stoppedBy(child.killed ? 'busy' : 'memory'));
      else
        onError(
          new Error(
            `${PROGRAM.pathname} ended with ${status}. Install replab again, or in a checkout run "npm run setup".`,
          ),
        );
    }
    child.on('message', onAnswer).on('exit', onExit).on('error', onError);
    child.send({ job, limitMs });
  });
}
