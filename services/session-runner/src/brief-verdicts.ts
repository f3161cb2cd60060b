import { LAYOUT, oneLine, REPRODUCTION_PHASE, tail } from '@replab/contracts';
import { describeTarget, formatMeasured } from '@replab/evidence';
import type { Briefing } from './brief.ts';
import { bullets, newest, quote } from './markdown.ts';

const CLAIMS_SHOWN = 20;
const LOG_LENGTH = 2000;

export function verdicts({ state: { verification, claims }, turn }: Briefing): string[] {
  if (!verification) return [];
  const repairing = turn.phase === REPRODUCTION_PHASE;
  // A repair is about what did not run. The other values would invite tuning.
  const lines = verification.measurements
    .filter(({ verdict }) => !repairing || verdict === 'not-run')
    .flatMap((measurement) => {
      const claim = claims.find(({ id }) => id === measurement.claim);
      if (!claim) return [];
      const values = `claimed ${describeTarget(claim)}, measured ${formatMeasured(claim, measurement)}`;
      return `${claim.id}: ${measurement.verdict} (${values}). ${oneLine(measurement.reason, 300)}`;
    });
  return [
    `## What the lab measured`,
    repairing ? 'These claims could not be measured:' : `The result is ${verification.result}.`,
    bullets(newest(lines, CLAIMS_SHOWN)),
    `All verdicts are in \`${LAYOUT.verdicts}\`, and the log of the run is \`${LAYOUT.reproduceLog}\`.`,
    repairing ? quote(tail(verification.logTail, LOG_LENGTH)) : '',
  ];
}
