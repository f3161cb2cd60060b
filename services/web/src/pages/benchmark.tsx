import { acceptedWords, agentWords, answerWords, type GradedTask } from '@replab/bench';
import { dollars } from '@replab/contracts';
import { Score } from '../charts/bars.tsx';
import { Note, Panel, Table, Tiles, Time } from '../parts/basics.tsx';
import { Mark } from '../parts/marks.tsx';
import type { Page, View } from '../parts/view.ts';
import { compact, duration, rateWords, share } from '../parts/words.ts';
import { openBenchmark } from '../reading/benchmarks.ts';

export async function benchmarkPage(view: View, name: string): Promise<Page> {
  const { run, scores, tasks, seconds, tokens, cost_usd, by_language, by_field, causes } =
    await openBenchmark(view, name);
  const groups = [...by_language, ...by_field].map((group) => [
    group.name,
    <Score rate={group.tasks} />,
    <Score rate={group.written} />,
    <Score rate={group.vision} />,
  ]);
  const rows = tasks.map((task) => [
    <>
      {task.id}
      {run.repeat > 1 && `, attempt ${task.attempt}`}
      <small>{task.title}</small>
    </>,
    <Mark word={task.state === 'graded' ? (task.passed ? 'passed' : 'failed') : task.state} />,
    `${task.questions_correct} of ${task.questions_total}`,
    task.seconds !== null && duration(task.seconds),
    <Miss task={task} />,
  ]);
  return {
    title: `Benchmark ${name}`,
    section: 'benchmarks',
    follows: view.member === undefined || run.finished ? undefined : {},
    body: (
      <>
        <div class="heading">
          <h1>{name}</h1>
          <p class="meta">
            <Mark word={run.status} />
            <span>{agentWords(run)}</span>
            <span>level {run.level}</span>
            <code>{run.source}</code>
            <Time at={run.started} />
          </p>
        </div>
        {run.problem && <Note tone="warn">{run.problem}</Note>}
        <Tiles
          of={[
            ['Tasks passed', share(scores.tasks.rate), rateWords(scores.tasks)],
            ['Questions correct', share(scores.questions.rate), rateWords(scores.questions)],
            ['Cost', dollars(cost_usd), `${compact(tokens ?? 0)} tokens`],
            ['Median time', seconds ? duration(seconds.median) : '—', 'for a task'],
          ]}
        />
        <Panel title="By language and field" aside="Lines are 95% intervals">
          <Table
            label="Scores"
            heads={['Group', 'Tasks', 'Written questions', 'Vision questions']}
            rows={groups}
          />
        </Panel>
        <Panel
          title="Tasks"
          aside={
            causes.length > 0 &&
            `Misses: ${causes.map(({ cause, count }) => `${count} ${cause}`).join(', ')}`
          }
        >
          <Table
            label="Tasks"
            heads={['Task', 'Result', 'Questions', 'Time', 'Why it missed']}
            rows={rows}
          />
        </Panel>
      </>
    ),
  };
}

function Miss({ task: { cause, evidence, questions } }: { task: GradedTask }) {
  if (!cause) return null;
  return (
    <>
      {cause}
      {evidence && <small>{evidence}</small>}
      {questions.map(
        ({ correct, question, answer, accepted }) =>
          !correct && (
            <small>
              {question} Answered {answer === null ? 'nothing' : answerWords(answer)}; accepted{' '}
              {acceptedWords(accepted, answer)}.
            </small>
          ),
      )}
    </>
  );
}
