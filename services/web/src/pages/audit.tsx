import { describeChange } from '@replab/audit';
import type { AuditRecord, Problem } from '@replab/contracts';
import { TO } from '../addresses.ts';
import { Strip } from '../charts/strip.tsx';
import { Empty, Facts, Link, Listing, Note, Panel, Remedy, Table, Time } from '../parts/basics.tsx';
import { Badge, Mark } from '../parts/marks.tsx';
import type { Page, View } from '../parts/view.ts';
import { duration, spaced } from '../parts/words.ts';
import { openAudit, type Audit } from '../reading/audits.ts';

const RUNS_SHOWN = 100;

export async function auditPage(view: View, name: string, run: number | undefined): Promise<Page> {
  const audit = await openAudit(view, name, run);
  const { record, paper, runs } = audit;
  const title = record?.title ?? paper;
  return {
    title: `Audit of ${title}`,
    section: 'audits',
    follows: view.member === undefined ? undefined : {},
    body: (
      <>
        <div class="heading">
          <h1 class="paper">{title}</h1>
          <p class="meta">
            {record && <Mark word={record.verdict} />}
            {(audit.running || !record) && <Mark word={audit.running ? 'running' : 'waiting'} />}
            {record && (
              <span>
                run {run ?? runs.length} of {runs.length}
              </span>
            )}
            {record && <Time at={record.time} />}
            {record?.tags.map((tag) => (
              <span class="tag">{tag}</span>
            ))}
          </p>
        </div>
        {record?.problem &&
          !record.blocks.some(({ problem }) => problem?.message === record.problem?.message) && (
            <Trouble problem={record.problem} />
          )}
        {record?.changed && (
          <Note>
            It was {spaced(record.changed.verdict)} on <Time at={record.changed.time} dayOnly />.{' '}
            {record.changed.changes.length > 0
              ? `Since then: ${record.changed.changes.map(describeChange).join('; ')}.`
              : 'Nothing that the lab records has changed since.'}
          </Note>
        )}
        <div class="columns">
          <div>
            {record ? (
              <Findings record={record} />
            ) : (
              <Empty title="No run has ended yet">Its blocks appear here.</Empty>
            )}
          </div>
          <div>
            <Runs audit={audit} shown={run ?? runs.length} />
            <Panel title="About">
              <Facts
                of={[
                  ['Paper', <code class="digest">{paper}</code>],
                  ['Manifest', record?.manifest],
                  ['Took', record && duration(record.seconds)],
                  ['Sandbox', record?.environment.runtime],
                  [
                    'Installed',
                    record?.environment.installed
                      .map((one) => `${one.name} ${one.version}`)
                      .join(', '),
                  ],
                  ['Datasets', record?.datasets.map((one) => one.name).join(', ')],
                  ['Next run', audit.next && <Time at={audit.next} />],
                  [
                    'Badge',
                    audit.public && record && (
                      <Badge to={TO.auditBadge(name)} alt="The latest verdict, as a badge" />
                    ),
                  ],
                ]}
              />
            </Panel>
          </div>
        </div>
      </>
    ),
  };
}

function Trouble({ problem: { message, remedy, line } }: { problem: Problem }) {
  return (
    <Note tone="bad">
      {line && `Line ${line}: `}
      <Remedy message={message} remedy={remedy} />
    </Note>
  );
}

function Findings({ record: { blocks, outputs, claims, notes } }: { record: AuditRecord }) {
  return (
    <>
      <Panel title="Blocks" id="blocks">
        {blocks.length === 0 && <p class="muted">None was run.</p>}
        {blocks.map(
          ({ line, cell, language, name, status, seconds, stdout_tail, stderr_tail, problem }) => (
            <details open={problem !== undefined}>
              <summary>
                <Mark word={status} /> {cell ? `Cell ${cell}` : `Line ${line}`}
                {name && `: ${name}`}{' '}
                <span class="muted">
                  {language}
                  {status !== 'skipped' && `, ${duration(seconds)}`}
                </span>
              </summary>
              {problem && <Trouble problem={problem} />}
              {[stdout_tail, stderr_tail].map((text) => text && <Listing text={text} />)}
              {!stdout_tail && !stderr_tail && <p class="muted">It printed nothing.</p>}
            </details>
          ),
        )}
        {notes.map((note) => (
          <Note>{note}</Note>
        ))}
      </Panel>
      {outputs.length > 0 && (
        <Panel title="Declared outputs">
          <Table
            label="Declared outputs"
            heads={['Output', 'Declared', 'Found', 'Match']}
            rows={outputs.map(({ name, expected, actual, match }) => [
              name,
              <code>{expected.slice(7, 19)}</code>,
              <code>{actual?.slice(7, 19) ?? 'none'}</code>,
              <Mark word={match ? 'ok' : 'failed'} text={match ? 'matches' : 'differs'} />,
            ])}
          />
        </Panel>
      )}
      {claims.length > 0 && (
        <Panel title="Claims">
          <Table
            label="Claims"
            heads={['Claim', 'Claimed', 'Measured', 'Verdict']}
            rows={claims.map(({ id, statement, expected, measured, verdict }) => [
              <>
                {id}
                <small>{statement}</small>
              </>,
              expected,
              String(measured ?? '—'),
              <Mark word={verdict} />,
            ])}
          />
        </Panel>
      )}
    </>
  );
}

function Runs({ audit: { name, runs }, shown }: { audit: Audit; shown: number }) {
  if (runs.length === 0) return null;
  const recent = runs.slice(-RUNS_SHOWN);
  return (
    <Panel
      title="Over time"
      id="runs"
      aside={
        runs.length > 1 && <Strip verdicts={recent.slice(-20).map(({ verdict }) => verdict)} />
      }
    >
      <ol class="documents">
        {recent.toReversed().map(({ run, time, verdict }) => (
          <li>
            {run === shown ? (
              <strong>
                <Time at={time} />
              </strong>
            ) : (
              <Link to={TO.audit(name, run)}>
                <Time at={time} />
              </Link>
            )}
            <Mark word={verdict} />
          </li>
        ))}
      </ol>
    </Panel>
  );
}
