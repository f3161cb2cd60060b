import { agentWords, compareTasks, isOnFront } from '@replab/bench';
import { dollars, plural, Refusal } from '@replab/contracts';
import type { ComponentChildren } from 'preact';
import { TO } from '../addresses.ts';
import { Score } from '../charts/bars.tsx';
import { Scatter } from '../charts/scatter.tsx';
import { LIMITS } from '../limits.ts';
import { Heading, Link, Note, Panel, Table, Time } from '../parts/basics.tsx';
import { Mark } from '../parts/marks.tsx';
import type { Page, View } from '../parts/view.ts';
import { compact, duration } from '../parts/words.ts';
import { openBenchmark, type Benchmark } from '../reading/benchmarks.ts';

/** Benchmark runs side by side, the oldest first. */
export async function comparisonPage(view: View, typed: readonly string[]): Promise<Page> {
  const names = [...new Set(typed)];
  if (names.length === 0 || names.length > LIMITS.comparedRuns) {
    throw new Refusal(
      'bad-input',
      `${plural(names.length, 'run')} cannot be compared.`,
      `Go back, and choose from 1 to ${LIMITS.comparedRuns}.`,
    );
  }
  const runs = await Promise.all(names.map((name) => openBenchmark(view, name)));
  runs.sort((a, b) => a.run.started.localeCompare(b.run.started));
  const compared = compareTasks(runs.map(({ run, tasks }) => ({ name: run.name, tasks })));
  const heads = runs.map(({ run }, index) => (
    <>
      {index + 1}. <Link to={TO.benchmark(run.name)}>{run.name}</Link>
    </>
  ));
  const row = (label: string, cell: (one: Benchmark) => ComponentChildren) => [
    label,
    ...runs.map(cell),
  ];
  const areAlike = compared.shared_tasks === compared.tasks.length;
  const rows = [
    row('Agent', ({ run }) => agentWords(run)),
    row('Level', ({ run }) => run.level),
    row('Started', ({ run }) => (
      <>
        <Time at={run.started} dayOnly /> {run.status !== 'finished' && <Mark word={run.status} />}
      </>
    )),
    row('Tasks', ({ scores }) => <Score rate={scores.tasks} />),
    ...(areAlike
      ? []
      : [['Shared tasks', ...compared.on_shared.map((rate) => <Score rate={rate} />)]]),
    row('Written questions', ({ scores }) => <Score rate={scores.written} />),
    row('Vision questions', ({ scores }) => <Score rate={scores.vision} />),
    row('Cost', ({ cost_usd, tokens }) => (
      <>
        {dollars(cost_usd)}
        <small>{compact(tokens ?? 0)} tokens</small>
      </>
    )),
    row('Median time', ({ seconds }) => seconds && duration(seconds.median)),
  ];
  const changes = new Map(compared.changes.map((change) => [change.task, change]));
  const tasks = compared.tasks.map(({ id, runs: outcomes }) => {
    const change = changes.get(id);
    return [
      <>
        {id}
        {change && (
          <small class="flagged">
            {change.change} reproducing, since {change.since}
          </small>
        )}
      </>,
      ...outcomes.map(({ passed, judged }) =>
        judged === 0 ? (
          '—'
        ) : (
          <Mark
            word={passed === judged ? 'passed' : passed > 0 ? 'partial' : 'failed'}
            text={judged > 1 ? `${passed} of ${judged}` : passed ? 'passed' : 'failed'}
          />
        ),
      ),
    ];
  });
  return {
    title: 'Runs side by side',
    section: 'benchmarks',
    body: (
      <>
        <Heading title="Runs side by side">
          Graded by the published rule. Lines are 95% intervals.
        </Heading>
        {!areAlike && (
          <Note tone="warn">
            These runs share {compared.shared_tasks} of their{' '}
            {plural(compared.tasks.length, 'task')}, so compare them by those.
          </Note>
        )}
        <Panel title="Scores">
          <Table label="Scores" heads={['Run', ...heads]} rows={rows} />
        </Panel>
        <AgainstCost runs={runs} />
        <Panel title="Tasks">
          <Table label="Tasks" heads={['Task', ...heads]} rows={tasks} />
        </Panel>
      </>
    ),
  };
}

function AgainstCost({ runs }: { runs: readonly Benchmark[] }) {
  const points = runs.flatMap(({ cost_usd, tasks_total, scores }, index) =>
    cost_usd === null
      ? []
      : {
          label: String(index + 1),
          cost: cost_usd / (tasks_total || 1),
          accuracy: scores.tasks.rate ?? 0,
          rate: scores.tasks,
        },
  );
  if (points.length < 2 || points.every(({ cost }) => cost === 0)) return null;
  const dots = points.map((point) => ({
    ...point,
    accuracy: point.rate,
    isOnFront: isOnFront(point, points),
  }));
  return (
    <Panel
      title="Tasks passed, against the cost of a task"
      aside="Filled: no other run is both better and cheaper"
    >
      <Scatter dots={dots} />
    </Panel>
  );
}
