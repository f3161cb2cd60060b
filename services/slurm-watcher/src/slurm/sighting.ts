import type { EventData } from '@replab/contracts';
import { byGravity, hasEnded, type Row } from './rows.ts';

/** How a job stands, over all its tasks and runs. */
export interface Sighting extends Omit<EventData<'job.changed'>, 'job' | 'started'> {
  readonly hasEnded: boolean;
  readonly exitCode: number | null;
  /** For how long the first of its running tasks has run. */
  readonly elapsed: number | undefined;
  /** An array's tasks, with those that did not complete last. */
  readonly order: readonly number[] | undefined;
}

export interface Evidence {
  /** The job's rows in the controller's queue, which forgets it some minutes after its end. */
  readonly queue: readonly Row[];
  /** Its runs, oldest first. They can lag behind the queue. */
  readonly runs: readonly Row[];
  /** Whether to make do with these runs, rather than wait for them to agree with the queue. */
  readonly isFinal: boolean;
}

/** The lab's word for a job, or a task, of whose end there is no record anywhere. */
export const LOST = 'LOST';
const ON_A_NODE = ['RUNNING', 'CONFIGURING', 'COMPLETING'];
const WAITING_ITS_TURN = /^(None|Priority|Resources|Nodes|JobArrayTaskLimit|Cleaning|Prolog|)$/;

type Asked = Pick<EventData<'job.submitted'>, 'gpus' | 'tasks' | 'partition'>;

/** Undefined while the job has left the queue, and its runs do not yet say how. */
export function sight(asked: Asked, { queue, runs, isFinal }: Evidence): Sighting | undefined {
  const [queued, run] = [byTask(queue), byTask(runs)];
  const tasks = [...new Set([...run.keys(), ...queued.keys()])].map((number) =>
    taskOf(number, queued.get(number)?.at(-1), run.get(number) ?? [], asked),
  );
  const unseen = Math.max((asked.tasks ?? 1) - tasks.length, 0);
  const live = tasks.filter(({ isLive }) => isLive);
  const isSettled = unseen === 0 && tasks.every((task) => task.isSettled);
  if (live.length === 0 && !isSettled && !isFinal) return undefined;

  const running = live.filter(({ state }) => state === 'RUNNING');
  const worstFirst = tasks.toSorted((a, b) => byGravity(a.state, b.state));
  const lead = running[0] ?? live[0] ?? (unseen > 0 ? undefined : worstFirst[0]);
  const isArray = asked.tasks !== undefined || tasks.some(({ number }) => number !== undefined);
  const states = tasks.map(({ state }) => state);
  if (live.length === 0) states.push(...Array<string>(unseen).fill(LOST));
  const started = tasks.flatMap((task) => task.started);
  const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);
  return {
    hasEnded: live.length === 0,
    state: lead?.state ?? LOST,
    reason: lead?.reason,
    exitCode: lead?.exitCode ?? null,
    partition: lead?.partition || asked.partition,
    running: running.length,
    gpus: sum(running.map((task) => task.started.at(-1)?.gpus ?? asked.gpus)),
    elapsed: running.length > 0 ? Math.max(...running.map(({ elapsed }) => elapsed)) : undefined,
    runs: started.length,
    seconds: sum(started.map(({ seconds }) => seconds)),
    gpu_hours: sum(started.map(({ seconds, gpus }) => seconds * gpus)) / 3600,
    tasks: isArray ? tally(states) : undefined,
    order: isArray ? worstFirst.flatMap(({ number }) => number ?? []).reverse() : undefined,
  };
}

function taskOf(number: number | undefined, queued: Row | undefined, rows: Row[], asked: Asked) {
  const last = rows.at(-1);
  const isLive = queued !== undefined && !hasEnded(queued.state);
  const isRecorded = last !== undefined && hasEnded(last.state);
  const state = queued?.state ?? (isRecorded ? last.state : LOST);

  // A site may not account for GPUs at all.
  const started = rows.flatMap(({ gpus, seconds }) =>
    gpus === undefined ? [] : { seconds, gpus: gpus || asked.gpus },
  );
  const isUnrecorded =
    queued?.state === 'RUNNING'
      ? last?.state !== 'RUNNING'
      : started.length === 0 && Boolean(queued?.seconds);
  if (queued && isUnrecorded) started.push({ seconds: queued.seconds, gpus: asked.gpus });

  const reason = /^\w*/.exec(state === 'PENDING' ? (queued?.reason ?? '') : '')?.[0] ?? '';
  return {
    ...{ number, isLive, started },
    isSettled: isRecorded && last.state === state,
    state: ON_A_NODE.includes(state) ? 'RUNNING' : state,
    reason: WAITING_ITS_TURN.test(reason) ? undefined : reason,
    exitCode: last?.state === state ? last.exitCode : (queued?.exitCode ?? null),
    partition: (queued ?? last)?.partition,
    elapsed: queued?.seconds ?? 0,
  };
}

/** A task's own rows count before one that it shares, which the accounts are slow to bring up to date. */
function byTask(rows: readonly Row[]): Map<number | undefined, Row[]> {
  const isShared = ({ tasks, gpus }: Row) =>
    tasks !== undefined && tasks.length > 1 && gpus === undefined;
  const found = new Map<number | undefined, Row[]>();
  for (const row of [...rows.filter(isShared), ...rows.filter((one) => !isShared(one))]) {
    for (const task of row.tasks ?? [undefined]) found.set(task, [...(found.get(task) ?? []), row]);
  }
  // What is left of a cancelled array can show under its bare id.
  if (found.size > 1) found.delete(undefined);
  return found;
}

function tally(states: readonly string[]): Record<string, number> {
  const counts: Record<string, number> = {};
  for (const state of states.toSorted()) counts[state] = (counts[state] ?? 0) + 1;
  return counts;
}
