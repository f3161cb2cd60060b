import type { Claim, Dossier, Tree } from '@replab/contracts';
import { isNoisy, judge, luck, measureRuns, readingOf, type Witnessed } from '@replab/evidence';
import type { Deviation } from '@replab/replication';
import type { Code } from './code.ts';
import { Controls, type Suspect } from './controls.ts';
import { some } from './excuses.ts';
import { fixedSeed, flagsFor } from './flags.ts';
import { inputsOf } from './inputs.ts';
import { runId, type Site, type Trial } from './site.ts';

/** How many runs show whether a value is noisy, and how many then show by how much. */
const RERUNS = { any: 2, noisy: 5 };

/** What is known of the project apart from any run. */
export interface Background {
  readonly code: Code;
  /** The files with which the human started it. */
  readonly supplied: Tree;
  readonly deviations: readonly Deviation[];
}

export interface Findings {
  readonly runs: Witnessed[];
  readonly dossiers: Dossier[];
}

/** Gathers at one site all that the verdicts on these claims rest on. */
export async function inquire(
  site: Site,
  claims: readonly Claim[],
  { code, supplied, deviations }: Background,
): Promise<Findings> {
  const seeds = Math.max(...claims.map((claim) => claim.seeds));
  const runs = await site.run(
    seedTrials(site, 0, seeds).map((trial) => ({ ...trial, isClean: true })),
  );
  const isCutShort = runs.length < seeds && runs.every(({ failure }) => failure === undefined);
  const matching = claims.filter(
    (claim) => !isCutShort && measureRuns(claim, runs).verdict === 'replicated',
  );

  // On a cluster each run costs GPU-hours, so there the noise is known only from a claim's own seeds.
  const unwaived = matching.filter(({ control }) => control?.waive === undefined);
  const goOnTo = async (count: number) => {
    if (site.name === 'cluster' || runs.slice(0, seeds).some(({ failure }) => failure)) return;
    runs.push(...(await site.run(seedTrials(site, runs.length, count))));
  };
  if (unwaived.length > 0) await goOnTo(RERUNS.any);
  if (unwaived.some((claim) => isNoisy(claim, runs))) await goOnTo(RERUNS.noisy);

  const fixed_seed = seeds > 1 ? fixedSeed(code) : undefined;
  const all: Suspect[] = [];
  for (const claim of claims) {
    const inputs = await inputsOf(claim, site, supplied);
    const dossier = {
      ...{ claim: claim.id, runs: runs.map(({ id }) => id), controls: [], fixed_seed },
      obstacle: isCutShort ? 'The budget ran out before it was run again as a job.' : undefined,
      inputs: inputs.declared,
      flags: [],
    };
    all.push({ claim, inputs, dossier });
  }
  const controls = new Controls(site, runs);
  const suspects = all.filter(({ claim }) => matching.includes(claim));
  await controls.apply(suspects.filter(({ claim, dossier }) => !luck(claim, dossier, runs)));

  const everyRun = [...runs, ...controls.runs];
  for (const { claim, dossier } of suspects) {
    const { control } = judge(claim, dossier, everyRun);
    const approvedInputs = inputsBeforeReview(claim, deviations);
    // Only a human may waive a control.
    if (
      approvedInputs &&
      claim.inputs.length === 0 &&
      claim.evidence !== 'jobs' &&
      !claim.control
    ) {
      dossier.gap = `a review took away the inputs that its control was to perturb: ${some(approvedInputs)}.`;
    }
    const failed = runs.filter((run) => readingOf(claim, run).verdict === 'not-run');
    const observed = {
      inputs: dossier.inputs,
      control,
      approvedInputs,
      failedSeeds: failed.length,
    };
    dossier.flags.unshift(
      ...flagsFor(claim, code, { ...observed, isConstant: !isNoisy(claim, runs) }),
    );
  }
  return { runs: everyRun, dossiers: all.map(({ dossier }) => dossier) };
}

/** The inputs that a human last saw, or that were frozen, if they were some and a review has changed them. */
function inputsBeforeReview({ id, inputs }: Claim, deviations: readonly Deviation[]) {
  const own = deviations.filter(({ after }) => after.some((claim) => claim.id === id));
  const unseen = own.slice(own.findLastIndex(({ actor }) => actor.startsWith('human:')) + 1);
  const before = unseen[0]?.before.find((claim) => claim.id === id)?.inputs;
  return before?.length && before.join() !== inputs.join() ? before : undefined;
}

/** The seeds above `done`, up to `last`. */
function seedTrials(site: Site, done: number, last: number): Trial[] {
  return Array.from({ length: Math.max(last - done, 0) }, (_, index) => {
    const seed = String(done + index + 1);
    return { id: runId(site, `seed-${seed}`), env: { REPLAB_SEED: seed } };
  });
}
