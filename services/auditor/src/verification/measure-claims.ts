import {
  isWithin,
  Trail,
  type Claim,
  type Contact,
  type Measurement,
  type Tree,
} from '@replab/contracts';
import { judge, measureRuns, type Witnessed } from '@replab/evidence';
import { jobsTree, recordedJobs, type RecordedJob } from '@replab/host';
import type { Replication } from '@replab/replication';
import { getTree } from '@replab/workspace';
import type { Premises } from '../premises.ts';
import { ClusterSite, JobsNeeded } from './cluster-site.ts';
import { mayBearOnRun, readCode } from './code.ts';
import { inquire, type Findings } from './inquiry.ts';
import { PERTURBATION_SEED } from './perturbed.ts';
import { SandboxSite } from './sandbox-site.ts';

/** Why a claim of each level may have had no run at all. */
const OBSTACLES = {
  jobs: 'Its evidence is "jobs", but no job has recorded an output. Ask for a job, and declare its outputs.',
  cluster:
    'Its job is not begun until the other claims can be measured. It needs no repair itself.',
  rerun: undefined,
};

export interface Wanted {
  readonly claims: readonly Claim[];
  readonly limitMinutes: number;
  /** Files of the project that are not to be had, and that the code must do without. */
  readonly withheld?: ReadonlySet<string>;
}

export interface Measured {
  readonly measurements: Measurement[];
  readonly trail: Trail;
  readonly runs: readonly Witnessed[];
  readonly logs: { readonly clean: string; readonly controls: string };
  readonly hosts: Contact[];
}

/**
 * Runs the committed code from clean and under its controls, and judges the claims by what it writes.
 * It throws `JobsNeeded` while those with `evidence = "cluster"` lack a run.
 */
export async function measureClaims(
  premises: Premises,
  state: Replication,
  { claims, limitMinutes, withheld }: Wanted,
): Promise<Measured> {
  const { blobs } = premises;
  // An earlier verification's copies of the outputs are results too.
  const doomed = new Set(['results', 'evidence', ...outputsOf(state.claims), ...(withheld ?? [])]);
  const tree = only(await getTree(blobs, state.tree), (path) => !isWithin(path, doomed));
  const supplied = await getTree(blobs, state.commits[0].tree);
  const { deviations } = state;
  const background = { supplied, deviations, code: await readCode(blobs, tree, supplied) };
  const jobs = await recordedJobs(blobs, state);
  const far = claims.filter(({ evidence }) => evidence === 'cluster');
  const near = claims.filter(
    ({ evidence }) => evidence === 'rerun' || (evidence === 'jobs' && jobs.length > 0),
  );
  const inquireHere = async () => {
    if (near.length === 0) return undefined;
    const shown = jobs.length > 0 ? jobsTree(jobs) : undefined;
    const layout = { tree, limitMinutes, outputs: outputsOf(near), jobs: shown };
    const site = await SandboxSite.open(premises, layout);
    return { site, ...(await inquire(site, near, background)) };
  };

  // A new comment, review or report must not make a week's job look like another.
  const cluster = new ClusterSite(blobs, state, only(tree, mayBearOnRun), outputsOf(far));
  let here: Awaited<ReturnType<typeof inquireHere>>;
  let there: Findings | undefined;
  try {
    there = far.length > 0 ? await inquire(cluster, far, background) : undefined;
    here = await inquireHere();
  } catch (error) {
    const mayRepair = state.loops.repairs < state.bounds.repairs;
    const isFirstAsk = error instanceof JobsNeeded && !error.jobs[0]?.rerun?.control;
    if (!isFirstAsk || !mayRepair) throw error;
    // A repair changes the files, and every job would then be paid for again.
    here = await inquireHere();
    const { runs = [] } = here ?? {};
    const isUnmeasured = (claim: Claim) =>
      claim.evidence !== 'cluster' &&
      measureRuns(claim, near.includes(claim) ? runs : []).verdict === 'not-run';
    if (!claims.some(isUnmeasured)) throw error;
  }

  const findings = [there, here].filter((found) => found !== undefined);
  const sandbox = here?.site;
  const runs = findings.flatMap((found) => found.runs);
  const gathered = findings.flatMap(({ dossiers }) => dossiers);
  const dossierOf = ({ id, evidence }: Claim) =>
    gathered.find(({ claim }) => claim === id) ?? {
      ...{ claim: id, obstacle: OBSTACLES[evidence] },
      ...{ runs: [], controls: [], inputs: [], flags: [] },
    };
  const { clean = '', controls = '' } = sandbox?.takeLogs() ?? {};
  return {
    runs,
    measurements: claims.map((claim) => judge(claim, dossierOf(claim), runs)),
    trail: Trail.parse({
      ...provenance(premises, state, jobs),
      runs,
      claims: claims.map(dossierOf),
    }),
    logs: { clean: clean + cluster.log, controls },
    hosts: sandbox?.bench.hosts ?? [],
  };
}

function provenance({ sandbox }: Premises, state: Replication, jobs: readonly RecordedJob[]) {
  return {
    version: 1,
    tree: state.tree,
    event: state.commits.at(-1)?.number,
    sandbox: { runtime: sandbox.runtime, image: sandbox.image },
    sessions: state.sessions
      .filter(({ role }) => role === 'ra')
      .map(({ start, phase, transcript }) => ({ event: start, phase, transcript })),
    jobs: jobs.map(({ id, event, files }) => {
      return {
        id,
        event,
        files: [...files].map(([path, { digest }]) => ({ path, sha256: digest })),
      };
    }),
    perturbation_seed: PERTURBATION_SEED,
  };
}

function outputsOf(claims: readonly Claim[]): string[] {
  return [...new Set(claims.map(({ output }) => output))];
}

function only(tree: Tree, isWanted: (path: string) => boolean): Tree {
  return new Map([...tree].filter(([path]) => isWanted(path)));
}
