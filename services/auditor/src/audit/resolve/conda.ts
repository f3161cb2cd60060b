import type { AuditFailure, Pins } from '@replab/contracts';
import {
  conflict,
  excerptOf,
  listed,
  mentioned,
  named,
  replaced,
  sentencesOf,
  unavailable,
  unbuilt,
  type Outcome,
} from './blame.ts';
import { failure, lacks } from './failures.ts';
import { condaRange, exactVersion, meetsInR, specifier, type RuntimeName } from './pins.ts';
import { DOWNLOADS, ROOT, rowsOf, type Workshop } from './workshop.ts';

export const CONDA = `${ROOT}/conda`;
export const CONDA_NAMES = { python: 'python', r: 'r-base', node: 'nodejs' } as const;
const TITLES = { python: 'Python', r: 'R', node: 'Node' };
const SHORT_RETRIES = { MAMBA_MAX_RETRIES: '1' };

export interface CondaOrder {
  readonly runtimes: ReadonlyMap<RuntimeName, string | undefined>;
  readonly packages: Pins;
  /** By their names on CRAN. */
  readonly rPackages: Pins;
}

export interface CondaPrefix {
  readonly versions: ReadonlyMap<string, string>;
}

export function noInterpreter(name: RuntimeName, pin?: string, excerpt?: string): AuditFailure {
  return failure(
    'interpreter-unavailable',
    `${named(TITLES[name], pin)} is neither in the sandbox nor on conda-forge.`,
    `Under [runtime] in manifest.toml, set ${name} to a version that is published, or to a range.`,
    excerpt,
  );
}

/** Makes the prefix anew. It gives the R packages that conda-forge lacks, if that is what stopped it. */
export async function createPrefix(
  shop: Workshop,
  micromamba: string | undefined,
  { runtimes, packages, rPackages }: CondaOrder,
): Promise<CondaPrefix | { lacking: string[] }> {
  const rName = (name: string) => `r-${name.toLowerCase()}`;
  const pins: Record<string, string> = { ...packages };
  const specs = Object.entries(packages).map(([name, pin]) => name + specifier(pin));
  for (const [name, pin] of Object.entries(rPackages)) {
    pins[rName(name)] = pin;
    specs.push(rName(name) + specifier(pin.replaceAll('-', '_')));
  }
  for (const [name, pin] of runtimes) {
    const range = condaRange(name, pin);
    if (range === undefined) throw noInterpreter(name, pin);
    pins[CONDA_NAMES[name]] = pin ?? '*';
    specs.push(CONDA_NAMES[name] + range);
  }
  const what = listed(pins);
  // A spec could otherwise name another channel, or a file.
  const foreign = specs.find((spec) => !/^\w[\w.+-]*([ <>=!~][\w.*+<>=!~,| -]*)?$/.test(spec));
  if (foreign) throw unavailable(foreign, 'conda-forge, the only channel that audits use');
  if (!micromamba) throw lacks('micromamba', `to install ${what}`);

  shop.place.tell(`Installing ${what} from conda-forge`);
  await shop.ask(what, ['rm', '-rf', CONDA]);
  const options = ['--yes', '--no-rc', '--prefix', CONDA, '--override-channels'];
  const outcome = await shop.fetch(
    what,
    [micromamba, 'create', ...options, '--channel', 'conda-forge', ...specs],
    SHORT_RETRIES,
  );
  if (outcome.exitCode === 0) return { versions: await listPrefix(shop, packages) };

  const absent = absentIn(outcome);
  const lacking = Object.keys(rPackages).filter((name) => absent.includes(rName(name)));
  if (lacking.length > 0) return { lacking };
  for (const [name, pin] of runtimes) {
    if (absent.includes(CONDA_NAMES[name])) throw noInterpreter(name, pin, excerptOf(outcome));
  }
  const said = sentencesOf(outcome);
  if (absent.length > 0) {
    throw unavailable(mentioned(pins, absent.join(' ')), 'conda-forge', excerptOf(outcome));
  }
  const complaint = /Could not solve for environment specs(.*)/.exec(said)?.[1];
  if (complaint !== undefined) throw conflict(mentioned(pins, complaint), excerptOf(outcome));
  throw unbuilt(what, excerptOf(outcome));
}

/** What was asked for by name and is not there, as opposed to what that needs in turn. */
function absentIn({ log }: Outcome): string[] {
  const lines = log.matchAll(/^ {0,4}[├└]─ (\S+) .*does not exist/gm);
  return [...lines].map(([, name = '']) => name);
}

async function listPrefix(shop: Workshop, packages: Pins): Promise<Map<string, string>> {
  const versions = new Map<string, string>();
  for (const [file = ''] of await shop.ask('conda packages', ['ls', `${CONDA}/conda-meta`])) {
    const [, name, version] = /^(.+)-([^-]+)-[^-]+\.json$/.exec(file) ?? [];
    if (name && version) versions.set(name, version);
  }
  for (const [name, pin] of Object.entries(packages)) {
    const version = versions.get(name.toLowerCase());
    if (!version || !isSameInConda(version, pin)) throw replaced(name, pin, version);
  }
  return versions;
}

/** Whether a version is the one that an exact pin names. Any is, for a pin that is not exact. */
export function isSameInConda(version: string, pin: string): boolean {
  const exact = exactVersion(pin) ?? version;
  const dotted = (text: string) => text.replaceAll('_', '.');
  return exact === version || meetsInR(dotted(version), dotted(exact));
}

/** Takes on what activating the prefix would set, such as where GDAL finds its data. */
export async function activate(shop: Workshop, micromamba: string, prefix: CondaPrefix) {
  const outcome = await shop.run('conda packages', [micromamba, 'run', '--prefix', CONDA, 'env']);
  if (outcome.exitCode !== 0) throw unbuilt('The conda environment', excerptOf(outcome));
  for (const [line = ''] of rowsOf(outcome)) {
    const [, name, value] = /^([A-Z]\w*)=(.*)$/.exec(line) ?? [];
    if (!name || !value?.includes(CONDA) || value.includes(`${ROOT}/${DOWNLOADS}`)) continue;
    if (!/^(PATH|MAMBA_\w+|CONDA_(?!PREFIX$)\w+)$/.test(name)) shop.env[name] = value;
  }
  shop.path.unshift(`${CONDA}/bin`);
  shop.record('conda', prefix.versions);
}
