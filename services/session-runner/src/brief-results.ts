import { LAYOUT, oneLine, REPRODUCTION_PHASE, tail } from '@replab/contracts';
import { describeTarget, formatMeasured } from '@replab/evidence';
import type { Briefing } from './brief.ts';
import { bullets, newest, quote } from './markdown.ts';

const SHOWN = { jobs: 8, claims: 20 };
const LOG_LENGTH = 2000;

export function jobResults({ state, turn }: Briefing): string[] {
  const asked = state.sessions.findLast(
    ({ phase, outcome }) => phase === turn.phase && outcome === 'wait',
  );
  if (!asked || turn.role === 'reviewer') return [];
  const jobs = state.jobs.filter(
    ({ phase, end }) => phase === turn.phase && end && end.number > asked.start,
  );
  // Where not all fit, the failures are the ones to see.
  const shown = jobs
    .toSorted((a, b) => Number(a.state === 'COMPLETED') - Number(b.state === 'COMPLETED'))
    .slice(0, SHOWN.jobs);
  const left = jobs.length - shown.length;
  return [
    jobs.length > 0 ? '## Job results' : '',
    ...shown.flatMap(({ id, script, state: ending, end }) => [
      `### Job ${id} (${oneLine(script)}): ${ending}`,
      bullets([
        `Exit code ${end?.exit_code ?? 'none'}, after ${Math.round(end?.seconds ?? 0)} s. The log is \`${LAYOUT.jobLog(id)}\`.`,
        ...(end?.missing ?? [])
          .slice(0, SHOWN.jobs)
          .map(({ path, reason }) => oneLine(`Not collected: ${path}: ${reason}`)),
      ]),
      quote(tail(end?.log_tail ?? '', LOG_LENGTH)),
    ]),
    left > 0 ? `The logs of the other ${left} are in \`evidence/jobs/\`.` : '',
  ];
}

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
    bullets(newest(lines, SHOWN.claims)),
    `All verdicts are in \`${LAYOUT.verdicts}\`, and the log of the run is \`${LAYOUT.reproduceLog}\`.`,
    repairing ? quote(tail(verification.logTail, LOG_LENGTH)) : '',
  ];
}
