import type { Language, Manifest, Pins } from '@replab/contracts';
import {
  activate,
  CONDA,
  CONDA_NAMES,
  createPrefix,
  noInterpreter,
  type CondaPrefix,
} from './conda.ts';
import { lacks } from './failures.ts';
import { runtimeMeets, type RuntimeName } from './pins.ts';
import { findTool, survey, type Program } from './programs.ts';
import { missingInR } from './r.ts';
import { siteOf } from './site.ts';
import type { Workshop } from './workshop.ts';

const PROGRAMS = { python: 'python3', r: 'Rscript', node: 'node' } as const;
const CONDA_PROGRAMS = { ...PROGRAMS, python: 'python' };
const LAB_NODE = { path: '/opt/replab/bin/node', version: process.versions.node };

/** The parts of a manifest that an environment depends on. */
export interface Needs extends Pick<Manifest, `${'' | 'r_' | 'npm_' | 'conda_'}packages`> {
  readonly pins: Readonly<Record<RuntimeName, string | undefined>>;
  readonly languages: readonly Language[];
}

export const hasAny = (pins: Pins) => Object.keys(pins).length > 0;

/** Chooses each runtime that is used, pinned or given packages, and installs all that comes from conda. */
export async function provideRuntimes(
  shop: Workshop,
  needs: Needs,
): Promise<Map<RuntimeName, Program>> {
  const { pins, languages } = needs;
  const uses = [
    ['python', 'python', needs.packages],
    ['r', 'r', needs.r_packages],
    ['node', 'javascript', needs.npm_packages],
  ] as const;
  const wanted = uses
    .filter(([name, language, some]) => languages.includes(language) || pins[name] || hasAny(some))
    .map(([name]) => name);
  const own = await survey(shop, ['bash', ...wanted.map((name) => PROGRAMS[name])]);
  if (languages.includes('shell')) {
    const bash = own.get('bash');
    if (!bash) throw lacks('bash', 'to run shell blocks');
    shop.interpreters.shell = bash.path;
    shop.record('runtime', [['bash', bash.version]]);
  }

  const chosen = new Map<RuntimeName, Program>();
  for (const name of wanted) {
    const fit = [own.get(PROGRAMS[name]), name === 'node' ? LAB_NODE : undefined].find(
      (program) => program && runtimeMeets(name, program.version, pins[name]),
    );
    if (fit) chosen.set(name, fit);
  }

  const prefix = await fromConda(shop, needs, wanted, chosen);
  for (const name of wanted) {
    const version = prefix?.versions.get(CONDA_NAMES[name]);
    // conda's packages work only with the interpreter that they came with.
    if (version) chosen.set(name, { path: `${CONDA}/bin/${CONDA_PROGRAMS[name]}`, version });
    const program = chosen.get(name);
    if (!program || !runtimeMeets(name, program.version, pins[name])) {
      throw noInterpreter(name, pins[name]);
    }
    shop.record('runtime', [[name, program.version]]);
  }
  return chosen;
}

async function fromConda(
  shop: Workshop,
  { pins, conda_packages: packages, r_packages }: Needs,
  wanted: readonly RuntimeName[],
  own: ReadonlyMap<RuntimeName, Program>,
): Promise<CondaPrefix | undefined> {
  const runtimes = new Map(wanted.filter((name) => !own.has(name)).map((n) => [n, pins[n]]));
  const ownR = own.get('r');
  const needsR = hasAny(ownR ? await missingInR(shop, ownR, r_packages) : r_packages);
  if (runtimes.size === 0 && !hasAny(packages) && !needsR) return undefined;

  const micromamba = await findTool(shop, 'micromamba');
  const { mirrors } = await siteOf(shop.place.settings);
  // conda-forge's R packages come built. Those that are not taken from it come from CRAN afterwards.
  const prefersCran = ownR && (!micromamba || (mirrors.cran && !mirrors.conda));
  let rPackages = needsR && !prefersCran ? r_packages : {};

  // Each turn drops a package or adds a runtime.
  while (runtimes.size > 0 || hasAny(packages) || hasAny(rPackages)) {
    const withR = hasAny(rPackages) ? new Map([...runtimes, ['r', pins.r] as const]) : runtimes;
    const made = await createPrefix(shop, micromamba, { runtimes: withR, packages, rPackages });
    if ('lacking' in made) {
      const kept = Object.entries(rPackages).filter(([name]) => !made.lacking.includes(name));
      rPackages = Object.fromEntries(kept);
      continue;
    }
    const unfit = wanted.filter((name) => {
      const version = made.versions.get(CONDA_NAMES[name]);
      return version && !runtimes.has(name) && !runtimeMeets(name, version, pins[name]);
    });
    for (const name of unfit) runtimes.set(name, pins[name]);
    if (unfit.length > 0) continue;
    if (micromamba) await activate(shop, micromamba, made);
    return made;
  }
  return undefined;
}
