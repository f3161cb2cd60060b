import type { Claim } from '@replab/contracts';
import {
  claimEdits,
  controlOf,
  controlWords,
  describeTarget,
  editCells,
  EVIDENCE_WORDS,
  formatMeasured,
  plannedControl,
  plannedEvidence,
} from '@replab/evidence';
import type { ClaimInView } from '@replab/host';
import type { Replication } from '@replab/replication';
import { TO } from '../../addresses.ts';
import { ClaimPlot } from '../../charts/claim-plot.tsx';
import { Facts, Link, Note, Panel, Table } from '../../parts/basics.tsx';
import { Mark } from '../../parts/marks.tsx';

interface Claims {
  readonly name: string;
  readonly claims: readonly ClaimInView[];
}

export function Verdicts({ name, claims }: Claims) {
  const isMeasured = claims.some(({ measurement }) => measurement);
  return (
    <>
      <ul class={isMeasured ? 'claims' : 'claims unmeasured'}>
        {claims
          .toSorted((a, b) => Number(b.claim.headline) - Number(a.claim.headline))
          .map(({ claim, measurement }) => (
            <li>
              <div class="what">
                <Link to={TO.claim(name, claim.id)}>{claim.id}</Link> <Headline claim={claim} />
                <p>{claim.statement}</p>
              </div>
              <dl class="values">
                <dt>claimed</dt>
                <dd>{describeTarget(claim)}</dd>
                {measurement && (
                  <>
                    <dt>measured</dt>
                    <dd>{formatMeasured(claim, measurement)}</dd>
                  </>
                )}
              </dl>
              {measurement && <ClaimPlot judged={[claim, measurement]} />}
              {measurement && (
                <div class="verdict">
                  <Mark word={measurement.verdict} />
                  <small>
                    {EVIDENCE_WORDS[claim.evidence]}
                    {controlOf(measurement) && `, ${controlWords(measurement)}`}
                  </small>
                  {Boolean(measurement.flags?.length) && <small class="flagged">flagged</small>}
                </div>
              )}
            </li>
          ))}
      </ul>
      {isMeasured && (
        <p class="legend">
          The line is the paper’s value, the band its tolerance, and the point what the lab
          measured.
        </p>
      )}
    </>
  );
}

/** Each claim beside the paper's own words, for the human who is to approve it. */
export function ClaimsToApprove({ claims }: Pick<Claims, 'claims'>) {
  return (
    <ul class="proposed">
      {claims.map(({ claim, found, passage }) => {
        const control = plannedControl(claim);
        return (
          <li>
            <p>
              <strong>{claim.id}</strong> <span class="number">{describeTarget(claim)}</span>{' '}
              <Headline claim={claim} />
            </p>
            <Facts
              of={[
                ['Claim', claim.statement + (claim.source && ` (${claim.source})`)],
                ['Paper', passage && <q>{passage}</q>],
                ['Evidence', plannedEvidence(claim)],
                [
                  'Control',
                  <span class={control.isAbsent ? 'flagged' : undefined}>{control.text}</span>,
                ],
              ]}
            />
            {!found && (
              <Note tone="warn">
                This value was not found in the paper’s text. Check it against the paper.
              </Note>
            )}
          </li>
        );
      })}
    </ul>
  );
}

export function Deviations({ state }: { state: Replication }) {
  const edits = claimEdits(state.deviations);
  if (edits.length === 0) return null;
  return (
    <Panel title="Claims changed after approval">
      <Table
        label="Changed claims"
        heads={['Claim', 'What', 'Was', 'Became', 'When']}
        rows={edits.map(editCells)}
      />
    </Panel>
  );
}

function Headline({ claim }: { claim: Claim }) {
  return claim.headline ? <span class="tag">headline</span> : null;
}
