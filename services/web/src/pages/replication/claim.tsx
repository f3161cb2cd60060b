import { LAYOUT, oneLine, Refusal, type Claim, type Run, type Trail } from '@replab/contracts';
import {
  controlOf,
  inputsWords,
  intervalWords,
  OUTPUTS_FOLDER,
  plannedControl,
  plannedEvidence,
  readTrail,
} from '@replab/evidence';
import { readFile } from '@replab/workspace';
import { TO } from '../../addresses.ts';
import { Facts, Link, Note, Panel, Scroll, Table } from '../../parts/basics.tsx';
import { Mark } from '../../parts/marks.tsx';
import { useView, type Page, type View } from '../../parts/view.ts';
import { duration } from '../../parts/words.ts';
import {
  commitAt,
  openProject,
  outlookOf,
  sessionsOf,
  type Project,
} from '../../reading/project.ts';
import { Verdicts } from './claims.tsx';
import { showFile, type Snapshot } from './documents.tsx';
import { framed } from './frame.tsx';

/** From a verdict down to the bytes that were measured, and the sessions that wrote the code. */
export async function claimPage(view: View, name: string, id: string): Promise<Page> {
  const project = await openProject(view, name);
  const { verification } = project.state;
  const found = (await outlookOf(view, project)).claims.find(({ claim }) => claim.id === id);
  if (!found)
    throw new Refusal(
      'not-found',
      `${name} has no claim called "${oneLine(id, 80)}".`,
      'Its page lists them.',
    );
  const { claim, measurement, passage } = found;
  const event = verification?.number;
  const files = event ? await project.filesOf(commitAt(project, event).tree) : project.files;
  const snapshot = { name, files, event };
  const trail =
    measurement && (await readTrail((path) => readFile(view.lab.bus.blobs, files, path)));
  const runs = trail ? runsOf(trail, claim) : [];
  const output = runs[0] ? outputOf(runs[0], claim) : OUTPUTS_FOLDER + claim.output;
  const control = measurement && controlOf(measurement);
  return framed(
    view,
    project,
    { tab: 'Overview', title: id, isLive: true },
    <>
      <Panel title={`Claim ${id}`}>
        <Verdicts name={name} claims={[found]} />
        <Facts
          of={[
            ['Why', measurement?.reason],
            ['Source', claim.source],
            ['Paper', passage && <q>{passage}</q>],
            ['Evidence', !measurement && plannedEvidence(claim)],
            ['95% interval', measurement && intervalWords([claim, measurement])],
            ['Inputs', measurement ? inputsWords([claim, measurement]) : claim.inputs.join(', ')],
            [
              'Control',
              control ? (
                <>
                  <Mark word={control.outcome} /> {control.reason}
                </>
              ) : (
                !measurement && plannedControl(claim).text
              ),
            ],
          ]}
        />
        {measurement?.flags?.map(({ detail }) => (
          <Note tone="warn">{detail}</Note>
        ))}
      </Panel>
      {measurement && output && (
        <Panel
          title="Output"
          id="output"
          aside={
            <>
              The key <code>{claim.key}</code> in{' '}
              <FileLink snapshot={snapshot} path={output} text={claim.output} />
            </>
          }
        >
          <Scroll label="Output">
            {await showFile(view, snapshot, output, {
              topLevel: 3,
              idPrefix: 'output',
              isSource: true,
            })}
          </Scroll>
        </Panel>
      )}
      {trail && <Runs snapshot={snapshot} claim={claim} runs={runs} trail={trail} />}
      {trail && <Authorship project={project} snapshot={snapshot} trail={trail} />}
    </>,
  );
}

function runsOf({ claims, runs }: Trail, { id }: Claim): Run[] {
  const dossier = claims.find(({ claim }) => claim === id);
  const ids = dossier ? [...dossier.runs, dossier.unaltered, ...dossier.controls] : [];
  return ids.flatMap((wanted) => runs.find((run) => run.id === wanted) ?? []);
}

function outputOf({ outputs }: Run, { output }: Claim): string | undefined {
  return outputs.find(({ path }) => path === output)?.file;
}

function FileLink({
  snapshot: { name, files, event },
  path,
  text,
}: {
  snapshot: Snapshot;
  path: string;
  text?: string;
}) {
  return files.has(path) ? (
    <Link to={TO.file(name, path, event)}>{text ?? path}</Link>
  ) : (
    <span>{text ?? path}</span>
  );
}

function Runs({
  snapshot,
  claim,
  runs,
  trail: { sandbox },
}: {
  snapshot: Snapshot;
  claim: Claim;
  runs: readonly Run[];
  trail: Trail;
}) {
  const rows = runs.map((run) => {
    const output = outputOf(run, claim);
    return [
      run.control ? `Control: ${run.control}` : 'Clean run',
      <>
        <code>{run.command}</code>
        {run.job && <small>job {run.job.id}</small>}
      </>,
      duration(run.seconds),
      <>
        {output && <FileLink snapshot={snapshot} path={output} text="output" />}
        {run.failure && <small class="flagged">{run.failure}</small>}
      </>,
    ];
  });
  const logs = [LAYOUT.reproduceLog, LAYOUT.controlsLog, LAYOUT.trail].filter((path) =>
    snapshot.files.has(path),
  );
  return (
    <Panel
      title="Runs"
      id="runs"
      aside={`${sandbox.runtime}, on ${sandbox.image ? `image ${oneLine(sandbox.image, 20)}` : 'the host’s system folders'}`}
    >
      <Table label="Runs" heads={['Run', 'Command', 'Time', 'Result']} rows={rows} />
      <p class="meta">
        {logs.map((path) => (
          <FileLink snapshot={snapshot} path={path} />
        ))}
      </p>
    </Panel>
  );
}

function Authorship({
  project,
  snapshot,
  trail,
}: {
  project: Project;
  snapshot: Snapshot;
  trail: Trail;
}) {
  const { member } = useView();
  const { name, files } = snapshot;
  const sessions = sessionsOf(project);
  const rows = trail.sessions.flatMap(({ event }) => {
    const session = sessions.get(event);
    if (!session) return [];
    const { title, attempt, ending = 'running', end } = session;
    const transcript =
      member === undefined ? 'withheld' : <Link to={TO.session(name, event)}>Transcript</Link>;
    return [
      [
        `${title}, attempt ${attempt}`,
        <Mark word={ending} />,
        end && <Link to={TO.changes(name, end)}>Changes</Link>,
        transcript,
      ],
    ];
  });
  const code = [LAYOUT.reproduce, LAYOUT.setup, LAYOUT.upstreamDiff].filter(
    (path) => files.get(path)?.size,
  );
  return (
    <Panel title="Who wrote the code" id="code" aside={`As verified at event ${trail.event}`}>
      <Table label="Sessions" heads={['Session', 'Outcome', 'Diff', 'Transcript']} rows={rows} />
      <p class="meta">
        {code.map((path) => (
          <FileLink snapshot={snapshot} path={path} />
        ))}
      </p>
    </Panel>
  );
}
