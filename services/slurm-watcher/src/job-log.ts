import { posix } from 'node:path';
import { plural } from '@replab/contracts';
import { MAX_LOG_BYTES } from '@replab/host';
import type { Submission } from './poller.ts';
import type { Reply } from './shell.ts';

const MAX_TASK_LOGS = 50;
/** Fetched beyond each cut and then dropped, so that no secret is cut in two before it is scrubbed. */
const MARGIN = 4096;

export interface Logs {
  readonly files: readonly { readonly path: string; readonly title: string }[];
  readonly tasksLeftOut: number;
  /** Of a job that the lab did not submit, the log may lie elsewhere. */
  readonly isGuess: boolean;
  /** How much to fetch of each end of a long file. */
  readonly keepBytes: number;
}

/** The files that make a job's log. `order` gives an array's tasks, with those that matter most last. */
export function logsOf({ folder, log }: Submission, order: readonly number[] | undefined): Logs {
  const pathOf = (task: string) =>
    log?.replace(/%(\d?)a/g, (_, width: string) => task.padStart(Number(width), '0')) ??
    posix.join(folder, 'logs', `${task}.log`);
  const files = order
    ?.slice(-MAX_TASK_LOGS)
    .map((task) => ({ path: pathOf(String(task)), title: `[replab] Task ${task}\n` })) ?? [
    { path: pathOf('job'), title: '' },
  ];
  return {
    files,
    isGuess: log !== undefined,
    tasksLeftOut: Math.max((order?.length ?? 0) - MAX_TASK_LOGS, 0),
    keepBytes: Math.floor(MAX_LOG_BYTES / 2 / Math.max(files.length, 1)) + MARGIN,
  };
}

/** One text from the `log-N` sections of remote/inspect.sh. */
export function joinLogs(logs: Logs, reply: Reply, scrub: (text: string) => string): string {
  const parts = logs.files.map(({ path, title }, index) => {
    const [size, ...ends] = reply.get(`log-${index}`)?.split('\n') ?? [];
    const [head = '', tail] = ends.map((end) => scrub(Buffer.from(end, 'base64').toString()));
    if (size === undefined) return logs.isGuess ? `[replab] There is no log at ${path}.\n` : '';
    if (tail === undefined) return title + head.replace(/(?<=[^\n])$/, title && '\n');
    const left = Number(size) - 2 * (logs.keepBytes - MARGIN);
    return `${title}${head.slice(0, -MARGIN)}\n[about ${left} bytes left out]\n${tail.slice(MARGIN)}`;
  });
  const rest = `[replab] The logs of ${plural(logs.tasksLeftOut, 'more task')} are left out.\n`;
  return (logs.tasksLeftOut > 0 ? rest : '') + parts.join('');
}
