import { LAYOUT } from '@replab/contracts';
import { claimsInView, type Outlook } from '@replab/host';
import {
  budgetInTheWay,
  claimChanges,
  documentsToRead,
  effectsOf,
  unbackedProseOf,
  type Checkpoint,
  type Replication,
} from '@replab/replication';
import type { VNode } from 'preact';
import { TO } from '../../addresses.ts';
import { Link, Note, Time } from '../../parts/basics.tsx';
import { useView, type View } from '../../parts/view.ts';
import type { Project } from '../../reading/project.ts';
import { ClaimsToApprove, Verdicts } from './claims.tsx';
import { documentsOf, pdfAddress, showFile } from './documents.tsx';

const ASKS: Record<Checkpoint['topic'], string> = {
  plan: 'Approve the plan?',
  phase: 'Approve this phase?',
  final: 'Approve the report?',
  claims: 'Approve the changed claims?',
  budget: 'Raise the budget?',
  help: 'Can you help?',
};

/** The open checkpoint, with all that it takes to decide. Where it stands among others, it names its paper. */
export async function checkpointCard(
  view: View,
  project: Project,
  { claims }: Outlook,
  { isAlone, isUnfolded }: { isAlone: boolean; isUnfolded: boolean },
): Promise<VNode | null> {
  const { state, files, entries } = project;
  const { name, checkpoint } = state;
  if (!checkpoint || state.dormant) return null;
  const { topic, opened, proposed } = checkpoint;
  const id = `checkpoint-${name}-${opened}`;
  const titles = documentsOf(state);
  const paths = documentsToRead(state).filter(
    (path) => files.has(path) && path !== LAYOUT.claims && path !== LAYOUT.verdictsTable,
  );
  const verdicts = <Note>The lab’s table and plot of the verdicts are shown above.</Note>;
  const documents = await Promise.all(
    paths.map(async (path, index) => {
      const pdf = pdfAddress({ name, files }, path);
      return (
        <details open={isUnfolded}>
          <summary>{titles.get(path) ?? path}</summary>
          <p class="meta">
            <Link to={TO.file(name, path)}>{path}</Link>
            {pdf && <Link to={pdf}>PDF</Link>}
          </p>
          {await showFile(view, { name, files }, path, {
            topLevel: 3,
            idPrefix: `${id}-${index}`,
            verdicts,
          })}
        </details>
      );
    }),
  );
  const toApprove =
    topic === 'plan' ? claims : proposed && (await claimsInView(view.lab, state, files, proposed));
  return (
    <section class="panel checkpoint" id={id}>
      <div class="panel-head">
        <h2>
          {isAlone ? ASKS[topic] : <Link to={TO.replication(name)}>{state.paper.title}</Link>}
        </h2>
        <span class="muted">
          {!isAlone && (
            <>
              <code>{name}</code> ·{' '}
            </>
          )}
          since <Time at={entries[opened - 1]?.event.time ?? state.updatedAt} />
        </span>
      </div>
      <p class="reason">
        {!isAlone && (
          <>
            <strong>{ASKS[topic]}</strong>{' '}
          </>
        )}
        {(topic === 'budget' ? budgetInTheWay(state) : undefined) ?? checkpoint.reason}
      </p>
      {proposed && (
        <ul>
          {claimChanges(state.claims, proposed).map((change) => (
            <li>{change}</li>
          ))}
        </ul>
      )}
      {topic === 'final' && <Verdicts name={name} claims={claims} />}
      {topic === 'final' && <Unbacked state={state} />}
      {toApprove && (
        <details open={isUnfolded}>
          <summary>Claims, which approval freezes</summary>
          <ClaimsToApprove claims={toApprove} />
        </details>
      )}
      {documents}
      <DecisionForm state={state} checkpoint={checkpoint} />
    </section>
  );
}

function Unbacked({ state }: { state: Replication }) {
  const found = unbackedProseOf(state);
  if (found.length === 0) return null;
  return (
    <div class="note warn">
      The report says what the evidence does not back:
      <ul>
        {found.map(({ path, line, text, reason }) => (
          <li>
            <code>
              {path}:{line}
            </code>{' '}
            <q>{text}</q> {reason}
          </li>
        ))}
      </ul>
    </div>
  );
}

function DecisionForm({
  state,
  checkpoint,
}: {
  state: Replication;
  checkpoint: Checkpoint & { opened: number };
}) {
  const { name } = state;
  const { id, topic, opened } = checkpoint;
  const effects = effectsOf(state, checkpoint);
  return (
    <form
      class="decision"
      id={`decision-${name}-${opened}`}
      method="post"
      action={useView().href(TO.decide(name))}
      data-keep
    >
      <input type="hidden" name="checkpoint" value={id} />
      <input type="hidden" name="opened" value={opened} />
      {topic === 'budget' && (
        <fieldset>
          <legend>New totals; an empty one stays as it is</legend>
          <label>
            Tokens
            <input name="tokens" placeholder="such as 8M" />
          </label>
          <label>
            Cost, in US dollars
            <input name="cost" inputMode="decimal" />
          </label>
          <label>
            GPU-hours
            <input name="compute" inputMode="decimal" />
          </label>
        </fieldset>
      )}
      <label>
        Your message to the agents; a rejection needs one
        <textarea name="message" rows={2} />
      </label>
      <div class="actions">
        <button class="primary" name="act" value="approve">
          Approve
        </button>
        <button class="danger" name="act" value="reject">
          Reject
        </button>
        <button name="act" value="comment">
          Comment
        </button>
        <small>
          Approve to {effects.approve}, or reject to {effects.reject}.
          {topic === 'plan' && (
            <>
              {' '}
              To approve with edits of your own in plan/, use <code>replab approve</code>.
            </>
          )}
        </small>
      </div>
    </form>
  );
}
