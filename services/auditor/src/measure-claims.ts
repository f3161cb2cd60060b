import {
  explain,
  isRefusal,
  isWithin,
  LAYOUT,
  type Claim,
  type Contact,
  type Measurement,
  type Tree,
} from '@replab/contracts';
import { MAX_OUTPUT_BYTES, measure, notRun } from '@replab/evidence';
import type { Assignment, Lab } from '@replab/host';
import { readUntrusted } from '@replab/workspace';
import { Bench } from './bench.ts';

/** What one run of reproduce.sh wrote, by path. */
export type Outputs = ReadonlyMap<string, Uint8Array>;

export interface Measured {
  readonly measurements: Measurement[];
  /** One for each seed that ran to its end, from seed 1. */
  readonly runs: readonly Outputs[];
  readonly log: string;
  readonly hosts: Contact[];
}

/** Runs the committed code from clean, once for each seed, and judges each claim by what it writes. */
export async function measureClaims(
  lab: Lab,
  assignment: Assignment,
  tree: Tree,
): Promise<Measured> {
  const { claims } = assignment.state;
  const outputs = [...new Set(claims.map(({ output }) => output))];
  // An earlier verification's copies of the outputs are results too.
  const doomed = new Set(['results', 'evidence', ...outputs]);
  const clean = new Map([...tree].filter(([path]) => !isWithin(path, doomed)));
  const bench = await Bench.of(lab, assignment, clean, lab.settings.verification.timeout_minutes);

  const runs: Outputs[] = [];
  const unreadable = new Map<string, string>();
  let failure = (await bench.setUp())?.failure;
  while (failure === undefined && claims.some(({ seeds }) => seeds > runs.length)) {
    // What setup.sh or the run before left there is not this run's result.
    for (const output of outputs) await bench.remove(output);
    const env = { REPLAB_SEED: String(runs.length + 1) };
    ({ failure } = await bench.run(LAYOUT.reproduce, { network: 'none', env }));
    if (failure === undefined) runs.push(await readOutputs(bench, outputs, assignment, unreadable));
  }

  const judge = (claim: Claim) => {
    const obstacle = runs.length < claim.seeds ? failure : unreadable.get(claim.output);
    const written = runs.slice(0, claim.seeds).map((run) => run.get(claim.output));
    return obstacle === undefined ? measure(claim, written) : notRun(claim, obstacle);
  };
  return { measurements: claims.map(judge), runs, log: bench.log.text(), hosts: bench.hosts };
}

async function readOutputs(
  bench: Bench,
  paths: readonly string[],
  { secrets }: Assignment,
  unreadable: Map<string, string>,
) {
  const found = new Map<string, Uint8Array>();
  for (const path of paths) {
    try {
      const bytes = await readUntrusted(bench.workspace, path, MAX_OUTPUT_BYTES);
      const secret = bytes && secrets.objectTo(bytes);
      if (secret) unreadable.set(path, `${path} is refused. ${explain(secret)}`);
      else if (bytes) found.set(path, bytes);
    } catch (error) {
      if (!isRefusal(error, 'too-large')) throw error;
      unreadable.set(path, explain(error));
    }
  }
  return found;
}
