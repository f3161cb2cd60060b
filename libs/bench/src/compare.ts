import { scoresOf } from './figures.ts';
import type { GradedTask } from './grade.ts';
import { groupBy } from './lists.ts';

export interface Entrant {
  readonly name: string;
  readonly tasks: readonly GradedTask[];
}

export interface Point {
  readonly accuracy: number;
  readonly cost: number;
}

/** How a task fared in one run. An attempt that was not made, or that the lab failed at, says nothing of it. */
export interface Outcome {
  readonly run: string;
  readonly passed: number;
  readonly judged: number;
}

export interface Change {
  readonly task: string;
  readonly change: 'stopped' | 'started';
  readonly before: Outcome;
  readonly after: Outcome;
  /** The run since which it has been so. */
  readonly since: string;
  /** Of the failure, in the later run if it stopped and in the earlier if it started. */
  readonly cause: GradedTask['cause'];
  readonly evidence: string | null;
  readonly capsule_changed: boolean;
}

const isJudged = ({ state, cause }: GradedTask) => state === 'graded' && cause !== 'lab';
const reproduces = ({ passed }: Outcome) => passed > 0;

/** Whether no other point is as accurate and as cheap, and better in one of the two. */
export function isOnFront(point: Point, others: readonly Point[]): boolean {
  return !others.some(
    ({ accuracy, cost }) =>
      accuracy >= point.accuracy &&
      cost <= point.cost &&
      (accuracy > point.accuracy || cost < point.cost),
  );
}

/** Each task through the runs, and those that changed between the first and the last that judged them. */
export function compareTasks(runs: readonly Entrant[]) {
  const byRun = runs.map(({ name, tasks }) => ({
    name,
    attempts: new Map(groupBy(tasks, ({ id }) => id).map((group) => [group[0].id, group])),
  }));
  const ids = [...new Set(byRun.flatMap(({ attempts }) => [...attempts.keys()]))];
  const shared = new Set(ids.filter((id) => byRun.every(({ attempts }) => attempts.has(id))));
  const histories = ids.map((id) => ({
    id,
    rounds: byRun.map(({ name, attempts }) => {
      const judged = attempts.get(id)?.filter(isJudged) ?? [];
      const passed = judged.filter((attempt) => attempt.passed).length;
      return { attempts: judged, outcome: { run: name, passed, judged: judged.length } };
    }),
  }));
  return {
    shared_tasks: shared.size,
    on_shared: runs.map(({ tasks }) => scoresOf(tasks.filter(({ id }) => shared.has(id))).tasks),
    tasks: histories.map(({ id, rounds }) => ({ id, runs: rounds.map(({ outcome }) => outcome) })),
    changes: histories.flatMap(({ id, rounds }) =>
      changeOf(
        id,
        rounds.filter(({ outcome }) => outcome.judged > 0),
      ),
    ),
  };
}

function changeOf(
  task: string,
  rounds: readonly { attempts: GradedTask[]; outcome: Outcome }[],
): Change[] {
  const [first, last] = [rounds[0], rounds.at(-1)];
  if (!first || !last) return [];
  const [before, after] = [first.outcome, last.outcome];
  if (reproduces(before) === reproduces(after)) return [];
  const turn = rounds.findLastIndex(({ outcome }) => reproduces(outcome) !== reproduces(after));
  const [failure] = (reproduces(after) ? first : last).attempts;
  const [was, is] = [first, last].map(({ attempts }) => attempts[0]?.capsule_sha256);
  return [
    {
      ...{ task, change: reproduces(after) ? 'started' : 'stopped', before, after },
      since: rounds[turn + 1]?.outcome.run ?? after.run,
      ...{ cause: failure?.cause ?? null, evidence: failure?.evidence ?? null },
      capsule_changed: Boolean(was && is && was !== is),
    },
  ];
}
