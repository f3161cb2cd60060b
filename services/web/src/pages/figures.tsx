import { dollars, formatCount, plural, Result, type LabFigures } from '@replab/contracts';
import { wilson } from '@replab/evidence';
import { formatHours } from '@replab/replication';
import { TO } from '../addresses.ts';
import { Bar } from '../charts/bars.tsx';
import { CatchingUp, Empty, Heading, Link, Panel, Table, Tiles } from '../parts/basics.tsx';
import { toneOf } from '../parts/marks.tsx';
import type { Page, View } from '../parts/view.ts';
import { compact, duration, rateWords, share, spaced, WHO } from '../parts/words.ts';
import { ask } from '../reading/catalog.ts';

const SOURCES: Record<LabFigures['failures'][number]['source'], string> = {
  session: 'Session',
  interruption: 'Interruption',
  job: 'Job',
  claim: 'Claim',
  audit: 'Audit',
};

export async function figuresPage(view: View): Promise<Page> {
  const { answer: figures, behind } = await ask(view, 'figures', {});
  const { replications, completed, abandoned, failures } = figures;
  const counted = plural(
    replications,
    view.member === undefined ? 'public replication' : 'replication',
  );
  return {
    title: 'Statistics',
    section: 'figures',
    body: (
      <>
        <Heading title="Statistics">
          Of {counted}: {formatCount(completed)} completed, and {formatCount(abandoned)} abandoned.
        </Heading>
        <CatchingUp behind={behind} />
        {completed + abandoned === 0 ? (
          <Empty title="No replication has ended yet">
            Rates, costs and times are of those that have.
          </Empty>
        ) : (
          <Ended figures={figures} />
        )}
        {failures.length > 0 && <Failures failures={failures} />}
      </>
    ),
  };
}

function median(
  { median: value }: { median: number | null },
  format: (value: number) => string,
): string {
  return value === null ? '—' : format(value);
}

function Ended({
  figures: { completed, results, claims, per_replication: each, per_role },
}: {
  figures: LabFigures;
}) {
  const [papers, single] = [
    wilson(results.replicated, completed),
    wilson(claims.replicated, claims.total),
  ];
  const roles = per_role.map(({ role, sessions, retries, tokens, cost_usd, seconds }) => [
    <span class={`who ${role}`}>{WHO[role]}</span>,
    formatCount(sessions),
    `${formatCount(retries)} (${share(sessions ? retries / sessions : null)})`,
    <>
      {median(tokens, compact)}
      <small>{compact(tokens.total)} in all</small>
    </>,
    <>
      {median(cost_usd, dollars)}
      <small>{dollars(cost_usd.total)} in all</small>
    </>,
    <>
      {median(seconds, duration)}
      <small>{duration(seconds.total)} in all</small>
    </>,
  ]);
  return (
    <>
      <Tiles
        of={[
          ['Replicated in full', share(papers.rate), rateWords(papers)],
          // The claims of one paper stand or fall together, so they get no interval.
          [
            'Claims replicated',
            share(single.rate),
            `${formatCount(claims.replicated)} of ${formatCount(claims.total)}`,
          ],
          [
            'Median cost',
            median(each.cost_usd, dollars),
            `${median(each.tokens, compact)} tokens, ${median(each.gpu_hours, formatHours)} GPU-hours`,
          ],
          ['Median time', median(each.seconds, duration), 'from start to end, waits included'],
        ]}
      />
      <Panel title="Results" aside="Of the completed; lines are 95% intervals">
        <Table
          label="Results"
          heads={['Result', 'Count', 'Share']}
          rows={Result.options.map((result) => {
            const rate = wilson(results[result], completed);
            return [
              <Link to={TO.catalog({ result })}>{spaced(result)}</Link>,
              formatCount(rate.count),
              <>
                {share(rate.rate)}
                <Bar {...rate} tone={toneOf(result)} />
              </>,
            ];
          })}
        />
      </Panel>
      <Panel title="By role" aside="Medians are for one replication">
        <Table
          label="By role"
          heads={['Role', 'Sessions', 'Retries', 'Tokens', 'Cost', 'Time']}
          rows={roles}
        />
      </Panel>
    </>
  );
}

function Failures({ failures }: Pick<LabFigures, 'failures'>) {
  const most = Math.max(...failures.map(({ count }) => count));
  const rows = failures.map(({ source, kind, count, example }) => [
    `${SOURCES[source]}: ${spaced(kind)}`,
    <>
      {formatCount(count)}
      <Bar rate={count / most} tone="mixed" />
    </>,
    <Link to={source === 'audit' ? TO.audit(example) : TO.replication(example)}>{example}</Link>,
  ]);
  return (
    <Panel title="The commonest failures">
      <Table label="Failures" heads={['Failure', 'Times', 'Latest']} rows={rows} />
    </Panel>
  );
}
