import {
  oneLine,
  plural,
  type Claim,
  type ControlOutcome,
  type Dossier,
  type Measurement,
  type Verdict,
} from '@replab/contracts';
import { MAX_REASON_LENGTH, notRun } from './measure.ts';
import {
  hasMoved,
  isNoisy,
  measureRuns,
  readingOf,
  readingsOf,
  type Witnessed,
} from './readings.ts';
import { formatMeasured } from './target.ts';

type Control = NonNullable<Measurement['control']>;

const VERDICT_BY_OUTCOME: Record<ControlOutcome, Verdict> = {
  passed: 'replicated',
  uncontrolled: 'replicated',
  crashed: 'inconclusive',
  failed: 'unsupported',
};

/**
 * A claim's verdict from all the runs that bear on it. `replab verify` recomputes stored verdicts
 * with this, so a change of the rules needs a new version of the trail.
 */
export function judge(claim: Claim, dossier: Dossier, all: readonly Witnessed[]): Measurement {
  const find = (ids: readonly (string | undefined)[]) =>
    ids.flatMap((id) => all.find((run) => run.id === id) ?? []);
  const runs = find(dossier.runs);
  const { inputs, flags, obstacle } = dossier;
  const clean = obstacle === undefined ? measureRuns(claim, runs) : notRun(claim, obstacle);
  const found = { ...clean, inputs, flags };
  if (clean.verdict !== 'replicated') return found;

  const overruled = (verdict: Verdict, why: string): Measurement => {
    const reason = `The measured ${formatMeasured(claim, clean)} meets the target, but ${why}`;
    return { ...found, verdict, reason: oneLine(reason, MAX_REASON_LENGTH) };
  };
  const [unaltered] = find([dossier.unaltered]);
  const doubt =
    luck(claim, dossier, runs) ?? doctoring(claim, dossier, runs, unaltered) ?? dossier.gap;
  if (doubt !== undefined) return overruled('inconclusive', doubt);

  const { outcome, reason } = judgeControls(claim, dossier, runs, find(dossier.controls));
  const control = { outcome, reason: oneLine(reason, MAX_REASON_LENGTH) };
  const verdict = VERDICT_BY_OUTCOME[outcome];
  if (verdict === 'replicated') return { ...found, control };
  const cause = claim.control?.set ? 'the control setting' : 'its inputs';
  const why = outcome === 'failed' ? `it does not depend on ${cause}.` : 'no control bore it out.';
  return { ...overruled(verdict, `${why} ${reason}`), control };
}

/** Why a match may be owed to the choice of a seed, if it may. */
export function luck(
  claim: Claim,
  { fixed_seed }: Pick<Dossier, 'fixed_seed'>,
  runs: readonly Witnessed[],
): string | undefined {
  if (claim.seeds > 1) {
    return fixed_seed === undefined || isNoisy(claim, runs)
      ? undefined
      : `the ${claim.seeds} seeds are one: the code never reads REPLAB_SEED, and fixes its own at ${fixed_seed}`;
  }
  // NaN is a miss. A crash may only mean that the code was written for one seed, and is flagged.
  const readings = runs
    .map((run) => readingOf(claim, run))
    .filter(({ verdict }) => verdict !== 'not-run');
  const misses = readings.filter(({ verdict }) => verdict !== 'replicated');
  // A flip of true to false shows a control's effect only if nothing else flips it.
  const allowed = typeof claim.expected === 'boolean' ? 0 : readings.length / 2;
  return misses.length > allowed
    ? `${misses.length} of ${readings.length} runs, each with its own seed, miss it (${listed(claim, misses)}). The claim needs several seeds.`
    : undefined;
}

function doctoring(
  claim: Claim,
  { inputs }: Dossier,
  runs: readonly Witnessed[],
  unaltered: Witnessed | undefined,
): string | undefined {
  if (!unaltered) return undefined;
  const reading = readingOf(claim, unaltered);
  const opening = 'only on data that the Assistant altered. The files that the human supplied give';
  if (hasMoved(claim, runs, unaltered)) return `${opening} ${listed(claim, [reading])}.`;
  // A crash on a file that is not among its inputs says nothing of this claim.
  const isOwnInput = inputs.some(({ altered }) => altered);
  return reading.measured === null && isOwnInput
    ? `${opening} no value: ${reading.reason}`
    : undefined;
}

function judgeControls(
  claim: Claim,
  { excuse }: Dossier,
  runs: readonly Witnessed[],
  controls: readonly Witnessed[],
): Control {
  const mover = controls.find((control) => hasMoved(claim, runs, control));
  if (mover) {
    const value = listed(claim, [readingOf(claim, mover)]);
    return { outcome: 'passed', reason: `With ${mover.control ?? ''}, it became ${value}.` };
  }
  const crash = controls.find((control) => readingOf(claim, control).measured === null);
  const readings = readingsOf(claim, controls);
  const strays = readings.some(({ verdict }) => verdict !== 'replicated');
  const stayed =
    readings.length === 0
      ? ''
      : `Under ${plural(readings.length, 'control')} it was ${readings.length > 1 && !isNoisy(claim, controls) ? 'always ' : ''}${listed(claim, readings)}, within the tolerance${strays ? ' or the noise between re-runs' : ''}.`;
  if (crash) {
    const said = `With ${crash.control ?? ''}, there was no value: ${readingOf(claim, crash).reason}`;
    return { outcome: 'crashed', reason: `${said} ${stayed}` };
  }
  return excuse === undefined && readings.length > 0
    ? { outcome: 'failed', reason: stayed }
    : { outcome: 'uncontrolled', reason: `${excuse ?? 'No control was run.'} ${stayed}` };
}

function listed(claim: Claim, readings: readonly Measurement[]): string {
  return [...new Set(readings.map((reading) => formatMeasured(claim, reading)))].join(', ');
}
