import { LAYOUT, plural, type Claim, type Dossier } from '@replab/contracts';
import { hasMoved, readingOf, weakResponse, type Witnessed } from '@replab/evidence';
import { PERTURBATIONS } from '@replab/evidence/perturb';
import { digestOf } from '@replab/workspace';
import { commandLine } from '../bench.ts';
import { beyondReach, some } from './excuses.ts';
import type { Inputs } from './inputs.ts';
import { perturbFiles } from './perturbed.ts';
import { runId, type Site, type Trial } from './site.ts';

const FIRST_SEED = { REPLAB_SEED: '1' };
const CHANGED_LISTED = 20;
/** So few numbers are a job's own summary, and not what it saw for each example. */
const SUMMARY_NUMBERS = 5;
const NO_BUDGET = 'The budget ran out before the controls were done.';

/** A claim whose value matches, with the dossier that the controls fill in. */
export interface Suspect {
  readonly claim: Claim;
  readonly inputs: Inputs;
  readonly dossier: Dossier;
}

/** Claims with the same inputs and the same kind of control, which share their runs. */
interface Group {
  readonly id: string;
  readonly control: Claim['control'];
  readonly inputs: Inputs;
  /** Those whose values have yet to move. */
  open: Suspect[];
  /** The files that some control has changed. */
  readonly reached: Set<string>;
  isCutShort: boolean;
}

type Control = Omit<Trial, 'env'> & Partial<Trial>;

/** One go through the perturbations. */
interface Pass {
  readonly paths: readonly string[];
  readonly name?: string;
  readonly words?: string;
  readonly fromStart?: boolean;
}

/** Runs negative controls until each value has moved, or none is left to try. */
export class Controls {
  readonly runs: Witnessed[] = [];

  constructor(
    private readonly site: Site,
    /** The runs with nothing changed, which show the noise. */
    private readonly reruns: readonly Witnessed[],
  ) {}

  async apply(suspects: readonly Suspect[]): Promise<void> {
    const groups = new Map<string, Group>();
    for (const suspect of suspects) {
      const [{ control }, { inputs }] = [suspect.claim, suspect];
      const key = JSON.stringify([control, inputs.declared, inputs.files]);
      const id = runId(this.site, `control-${groups.size + 1}`);
      const fresh = {
        id,
        control,
        inputs,
        open: [],
        reached: new Set<string>(),
        isCutShort: false,
      };
      const group: Group = groups.get(key) ?? fresh;
      group.open.push(suspect);
      groups.set(key, group);
    }
    for (const group of groups.values()) {
      await this.tryOriginals(group);
      const finding = await this.control(group);
      for (const { dossier } of group.open) {
        Object.assign(dossier, group.isCutShort ? { excuse: NO_BUDGET } : finding);
        if (dossier.excuse === undefined || dossier.controls.length === 0) continue;
        const detail = 'No control that could be run has moved the value.';
        dossier.flags.push({ kind: 'unmoved', detail });
      }
    }
  }

  private async tryOriginals({ id, inputs, open }: Group): Promise<void> {
    if (inputs.originals.size === 0) return;
    const control = 'the inputs as the human supplied them';
    const run = await this.run({ id: `${id}-unaltered`, control, replaced: inputs.originals });
    for (const { dossier } of open) dossier.unaltered = run?.id;
  }

  /** Gives what is to be said of the values that have not moved. */
  private async control(group: Group): Promise<Pick<Dossier, 'excuse' | 'gap'>> {
    const { id, inputs, control: { set, waive } = {} } = group;
    if (waive !== undefined) return { excuse: `The plan waives the control: ${waive}` };
    if (set) {
      await this.test(group, group.open, { id, control: commandLine('', set).trim(), env: set });
      return {};
    }
    await this.perturb(group, { paths: inputs.files });
    // setup.sh may have prepared the data, and then it was too late to perturb them afterwards.
    if (
      this.site.name === 'sandbox' &&
      this.site.files.has(LAYOUT.setup) &&
      this.anyStayed(group)
    ) {
      const paths = inputs.files.filter((path) => this.site.files.get(path)?.entry);
      const words = `before ${LAYOUT.setup}`;
      await this.perturb(group, { paths, name: 'before-setup', words, fromStart: true });
    }
    const finding = beyondReach(inputs, group.reached, this.site);

    // A stored answer moves too, when it is perturbed.
    const unmoved = group.open;
    if (group.reached.size === 0 || this.anyStayed(group)) {
      await this.perturb(group, {
        paths: inputs.own,
        name: 'own',
        words: "in the Assistant's files",
      });
    }
    const gap = `it moves only with ${some(inputs.own)}, which the Assistant supplied, and not with ${some(inputs.files)}.`;
    for (const suspect of unmoved) {
      // Where the others cannot be perturbed, that the value moves is all that can be asked.
      if (!group.open.includes(suspect) && finding.excuse === undefined) suspect.dossier.gap = gap;
    }
    return finding;
  }

  /** It goes on while any value has not moved, or has moved too little to stop at. */
  private async perturb(group: Group, { paths, fromStart, ...pass }: Pass): Promise<void> {
    const [clean, begun] = [this.reruns[0], this.runs.length];
    const weakness = ({ claim }: Suspect) =>
      clean && weakResponse(claim, clean, this.runs.slice(begun));
    let tested = group.open;
    for (const { name, description } of PERTURBATIONS) {
      if (tested.length === 0 || group.isCutShort) break;
      const { replaced, numbers } = await perturbFiles(this.site, paths, name);
      if (replaced.size === 0) continue;
      if (group.reached.size === 0) flagSummary(group, numbers);
      for (const path of replaced.keys()) group.reached.add(path);
      const id = [group.id, name, pass.name].filter(Boolean).join('-');
      const control = [description, pass.words].filter(Boolean).join(', ');
      await this.test(group, tested, { id, control, replaced, fromStart });
      tested = tested.filter((suspect) => group.open.includes(suspect) || weakness(suspect));
    }
    for (const suspect of tested) {
      const flag = !group.open.includes(suspect) && weakness(suspect);
      if (flag) suspect.dossier.flags.push(flag);
    }
  }

  private async test(group: Group, tested: readonly Suspect[], trial: Control): Promise<void> {
    const run = await this.run(trial);
    group.isCutShort = !run;
    if (!run) return;
    for (const { dossier } of tested) dossier.controls.push(run.id);
    group.open = group.open.filter(({ claim }) => !hasMoved(claim, this.reruns, run));
  }

  /** Whether a control gave a value that had not moved. If they all crashed, more will not help. */
  private anyStayed({ open }: Group): boolean {
    return open.some(({ claim, dossier }) =>
      this.runs.some(
        (run) => dossier.controls.includes(run.id) && readingOf(claim, run).measured !== null,
      ),
    );
  }

  private async run(trial: Control): Promise<Witnessed | undefined> {
    const changed = [...(trial.replaced ?? [])].slice(0, CHANGED_LISTED).map(([path, content]) => {
      return { path, sha256: content instanceof Uint8Array ? digestOf(content) : content.digest };
    });
    const runs = await this.site.run([{ ...trial, changed, env: { ...FIRST_SEED, ...trial.env } }]);
    this.runs.push(...runs);
    return runs[0];
  }
}

function flagSummary({ open }: Group, numbers: number): void {
  if (numbers === 0 || numbers > SUMMARY_NUMBERS) return;
  const detail = `The jobs recorded only ${plural(numbers, 'number')} and nothing for each example, so the control shows no more than that the analysis reads them.`;
  for (const { claim, dossier } of open) {
    if (claim.evidence === 'jobs') dossier.flags.push({ kind: 'summary-only', detail });
  }
}
