import { dollars, LAYOUT, plural } from '@replab/contracts';
import {
  agentName,
  describeSource,
  formatHours,
  jobUse,
  type Replication,
} from '@replab/replication';
import { TO } from '../../addresses.ts';
import { BurnDown } from '../../charts/burn-down.tsx';
import { courseOf } from '../../charts/course.ts';
import { Timeline } from '../../charts/timeline.tsx';
import { Facts, Link, Panel, Table, Time } from '../../parts/basics.tsx';
import { Badge, Mark } from '../../parts/marks.tsx';
import { useView, type Page, type View } from '../../parts/view.ts';
import { duration, spaced } from '../../parts/words.ts';
import { openProject, outlookOf, type Project } from '../../reading/project.ts';
import { checkpointCard } from './checkpoint.tsx';
import { Deviations, Verdicts } from './claims.tsx';
import { Comments } from './comments.tsx';
import { documentsOf, pdfAddress } from './documents.tsx';
import { framed } from './frame.tsx';
import { Holdup, Running, Stages } from './progress.tsx';

const JOBS_SHOWN = 100;

export async function overviewPage(view: View, name: string): Promise<Page> {
  const project = await openProject(view, name);
  const outlook = await outlookOf(view, project);
  const { state, claims } = outlook;
  const { entries } = project;
  const card =
    view.member !== undefined &&
    (await checkpointCard(view, project, outlook, { isAlone: true, isUnfolded: true }));
  const cardHasClaims = card && ['plan', 'final'].includes(state.checkpoint?.topic ?? '');
  const course = courseOf(entries, Date.now());
  const discussion = await view.lab.discussions.load(name);
  return framed(
    view,
    project,
    { tab: 'Overview', isLive: true },
    <>
      <Stages state={state} />
      <Holdup outlook={outlook} />
      {card}
      <Running state={state} />
      {claims.length > 0 && !cardHasClaims && (
        <Panel
          title="Claims"
          id="claims"
          aside={state.verification ? 'Each leads to its evidence' : 'Not yet measured'}
        >
          <Verdicts name={name} claims={claims} />
        </Panel>
      )}
      <Deviations state={state} />
      <div class="columns">
        <div>
          <Panel
            title="Timeline"
            id="timeline"
            aside={
              <>
                Long waits are shortened · <Link to={TO.history(name)}>Every step</Link>
              </>
            }
          >
            <Timeline name={name} course={course} />
          </Panel>
          <Panel title="Budgets" id="budgets">
            <BurnDown now={state} entries={entries} course={course} />
          </Panel>
          <Jobs project={project} state={state} />
          <Comments project={project} discussion={discussion} />
          <About project={project} />
        </div>
        <div>
          <Documents project={project} />
        </div>
      </div>
    </>,
  );
}

function Jobs({
  project: { files },
  state: { name, jobs },
}: {
  project: Project;
  state: Replication;
}) {
  const { member } = useView();
  if (jobs.length === 0) return null;
  const rows = jobs.slice(-JOBS_SHOWN).map((job) => {
    const { seconds, gpuHours } = jobUse(job);
    const [log, reason] = [LAYOUT.jobLog(job.label), job.end ? job.end.note : job.progress?.reason];
    return [
      files.has(log) ? <Link to={TO.file(name, log)}>{job.label}</Link> : job.label,
      <>
        <Mark word={job.state} />
        {reason && member !== undefined && <small>{reason}</small>}
      </>,
      <code>{job.script}</code>,
      job.partition,
      seconds > 0 && duration(seconds),
      gpuHours > 0 && formatHours(gpuHours),
    ];
  });
  return (
    <Panel
      title="Jobs"
      id="jobs"
      aside={jobs.length > JOBS_SHOWN && `The last ${JOBS_SHOWN} of ${jobs.length}`}
    >
      <Table
        label="Jobs"
        heads={['Job', 'State', 'Script', 'Partition', 'Time', 'GPU-hours']}
        rows={rows}
      />
    </Panel>
  );
}

function Documents({ project: { state, files } }: { project: Project }) {
  const { name } = state;
  const all = [
    ...documentsOf(state),
    [LAYOUT.upstreamDiff, 'Changes to the authors’ code'] as const,
  ];
  const present = all.filter(([path]) => files.get(path)?.size);
  return (
    <Panel title="Documents" id="documents">
      {present.length === 0 && <p class="muted">None has been written yet.</p>}
      <ul class="documents">
        {present.map(([path, title]) => {
          const pdf = pdfAddress({ name, files }, path);
          return (
            <li>
              <Link to={TO.file(name, path)}>{title}</Link>
              {pdf && (
                <Link class="tag" to={pdf}>
                  PDF<span class="unseen"> of {title}</span>
                </Link>
              )}
            </li>
          );
        })}
      </ul>
    </Panel>
  );
}

function About({ project: { state, entries, listing } }: { project: Project }) {
  const { isStatic } = useView();
  const { name, peerReview: review, origin, spent } = state;
  const head = entries.at(-1)?.stored.digest;
  return (
    <Panel title="About" id="about">
      <Facts
        of={[
          ['Scope', state.scope],
          [
            'Review',
            review && (
              <Mark
                word={review.verdict}
                text={spaced(review.verdict) + (review.grade ? `, ${review.grade}` : '')}
              />
            ),
          ],
          ['Agent', agentName(state)],
          [
            'Work',
            plural(state.sessions.length, 'session') +
              (spent.unpricedModels.length === 0 && spent.costUsd > 0
                ? `, ${dollars(spent.costUsd)}`
                : ''),
          ],
          ['Origin', origin && `${origin.kind} of ${describeSource(origin)}`],
          ['Started', <Time at={state.createdAt} />],
          [state.end ? 'Ended' : 'Changed', <Time at={state.updatedAt} />],
          ['Head digest', state.end && <code class="digest">{head}</code>],
          [
            'Bundle',
            isStatic && (
              <>
                <Link to={TO.bundle(name)}>{name}.zip</Link>
                <small>
                  Anyone can check it, with <code>replab verify</code>.
                </small>
              </>
            ),
          ],
          ['Badge', listing && <Badge to={TO.badge(name)} alt="The result, as a badge" />],
        ]}
      />
    </Panel>
  );
}
