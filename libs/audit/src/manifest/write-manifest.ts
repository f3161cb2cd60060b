import {
  plural,
  type Claim,
  type Digest,
  type Installed,
  type Manifest,
  type UsedDataset,
} from '@replab/contracts';
import {
  INTERPRETERS,
  MAX_PACKAGES,
  packageId,
  pypiName,
  readInterpreter,
  readName,
  readVersion,
  type PackageTable,
} from './notation.ts';
import { insidePath, MAX_OUTPUTS } from './read-files.ts';

/** What an audit found. */
interface Run {
  readonly installed: readonly Installed[];
  readonly datasets: readonly UsedDataset[];
  readonly outputs: Readonly<Record<string, Digest>>;
}

const REGISTRIES = {
  packages: 'pypi',
  r_packages: 'cran',
  npm_packages: 'npm',
  conda_packages: 'conda',
} as const;
const CLAIM_DEFAULTS = new Set([
  'statement = ""',
  'source = ""',
  'key = ""',
  'headline = false',
  'seeds = 1',
  'evidence = "rerun"',
  'inputs = []',
]);

/** The manifest that pins a run. What the run did not reach stays as the manifest has it. */
export function writeManifest(manifest: Manifest, run: Run): string {
  const sections = [
    ['# Written by replab audit. Keep it beside the paper, and edit it as you like.'],
    section('runtime', runtimeLines(manifest, run)),
    section('packages', [
      ...directLines('packages', manifest, run),
      ...indirectLines(manifest, run),
    ]),
    section('r_packages', directLines('r_packages', manifest, run)),
    section('npm_packages', directLines('npm_packages', manifest, run)),
    section('conda_packages', directLines('conda_packages', manifest, run)),
    section('datasets', datasetLines(manifest, run)),
    section('outputs', outputLines(manifest, run)),
    ...manifest.claims.map(claimLines),
  ];
  return sections
    .filter((lines) => lines.length > 0)
    .map((lines) => `${lines.join('\n')}\n`)
    .join('\n');
}

const section = (name: string, lines: string[]) =>
  lines.length > 0 ? [`[${name}]`, ...lines] : [];

const leftOut = (count: number, noun: string) =>
  count > 0 ? [`# Left out: ${plural(count, noun)} that a manifest cannot hold.`] : [];

function runtimeLines({ runtime }: Manifest, { installed }: Run): string[] {
  const versions = INTERPRETERS.map((name) => {
    const used = installed.find((one) => one.from === 'runtime' && one.name === name);
    return [name, (used && readInterpreter(name, used.version)) ?? runtime[name]] as const;
  });
  return pairs([...versions, ['cuda', runtime.cuda], ['network', runtime.network || undefined]]);
}

function installedIn(table: PackageTable, { installed }: Run): Map<string, string | undefined> {
  return new Map(
    installed
      .filter(({ from }) => from === REGISTRIES[table])
      .map(({ name, version }) => [packageId(table, name), readVersion(table, version)]),
  );
}

function directLines(table: PackageTable, manifest: Manifest, run: Run): string[] {
  const installed = installedIn(table, run);
  return Object.entries(manifest[table]).map(([name, declared]) => {
    const version = installed.get(packageId(table, name));
    // An environment marker stays.
    return pair(name, version === undefined ? declared : declared.replace(/^[^;]*/, version));
  });
}

function indirectLines({ packages }: Manifest, run: Run): string[] {
  const direct = new Set(Object.keys(packages).map(pypiName));
  const others = [...installedIn('packages', run)]
    .filter(([name]) => !direct.has(name))
    .sort(([a], [b]) => (a < b ? -1 : 1));
  const lines = pairs(
    others.filter(([name]) => readName('packages', name) && name !== 'python'),
  ).slice(0, MAX_PACKAGES - direct.size);
  return [
    ...(lines.length > 0 ? ['# Installed along with them.', ...lines] : []),
    ...leftOut(others.length - lines.length, 'package'),
  ];
}

function datasetLines(manifest: Manifest, run: Run): string[] {
  const datasets = new Map(Object.entries(manifest.datasets));
  for (const { name, uri, sha256 } of run.datasets)
    datasets.set(name, { uri: datasets.get(name)?.uri ?? uri, sha256 });
  return pairs([...datasets]);
}

function outputLines(manifest: Manifest, run: Run): string[] {
  const outputs = Object.entries({ ...manifest.outputs, ...run.outputs });
  if (outputs.length === 0) return [];
  const kept = outputs.filter(([name]) => insidePath(name) === name).slice(0, MAX_OUTPUTS);
  return [
    '# What each block prints, or each file holds. Remove any that differs from run to run.',
    ...kept.map(([name, digest]) => pair(name, `sha256:${digest}`)),
    ...leftOut(outputs.length - kept.length, 'output'),
  ];
}

function claimLines(claim: Claim): string[] {
  return ['[[claim]]', ...pairs(Object.entries(claim)).filter((line) => !CLAIM_DEFAULTS.has(line))];
}

/** smol-toml writes neither comments nor inline tables, and an author reads this file. */
function pairs(entries: readonly (readonly [string, unknown])[]): string[] {
  return entries.filter(([, value]) => value !== undefined).map(([key, value]) => pair(key, value));
}

function pair(key: string, value: unknown): string {
  return `${/^[\w-]+$/.test(key) ? key : toml(key)} = ${toml(value)}`;
}

function toml(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(toml).join(', ')}]`;
  if (typeof value === 'object' && value !== null)
    return `{ ${pairs(Object.entries(value)).join(', ')} }`;
  if (typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER)
    return value.toExponential();
  // Reading a file composes its accents, which would change a name that has them apart.
  return JSON.stringify(value).replace(/\p{M}/gu, (mark) => {
    const hex = (mark.codePointAt(0) ?? 0).toString(16);
    return hex.length > 4 ? mark : `\\u${hex.padStart(4, '0')}`;
  });
}
