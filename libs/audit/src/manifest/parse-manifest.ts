import type { Claim, Manifest } from '@replab/contracts';
import { MAX_CLAIMS, readAuditClaims } from '@replab/evidence';
import { PACKAGE_TABLES } from './notation.ts';
import { readDatasets, readOutputs } from './read-files.ts';
import { readPackages, readRuntime } from './read-packages.ts';
import { Source } from './source.ts';

const TABLES = ['runtime', ...PACKAGE_TABLES, 'datasets', 'outputs', 'claim'];
const DESCRIPTIVE =
  'paper metadata meta project info about citation tool title name description author authors license doi version tags keywords'.split(
    ' ',
  );
/** Other tools' words for a table, which are too far from ours to pass for a slip. */
const HINTS = new Map([
  ...['dependencies', 'requirements', 'pip'].map((key) => [key, 'packages'] as const),
  ...['environment', 'env'].map((key) => [key, 'runtime'] as const),
  ...['data', 'inputs'].map((key) => [key, 'datasets'] as const),
  ['results', 'outputs'],
]);

/** Throws an `AuditFailure` that names the line and key of the first thing that is wrong. */
export function parseManifest(
  fileName: string,
  bytes: Uint8Array,
): { manifest: Manifest; notes: string[] } {
  const source = new Source(fileName, bytes);
  for (const [key, value] of Object.entries(source.root)) {
    if (TABLES.includes(key) || DESCRIPTIVE.includes(key)) continue;
    if (/^(python|r|node|cuda|network)$/i.test(key) && typeof value !== 'object') {
      throw source.refuse([key], 'is outside any table', 'Put it below a line [runtime].');
    }
    throw source.refuseUnknown([key], [...TABLES, 'paper', 'metadata'], HINTS.get(key));
  }
  const manifest: Manifest = {
    runtime: readRuntime(source),
    packages: readPackages(source, 'packages'),
    r_packages: readPackages(source, 'r_packages'),
    npm_packages: readPackages(source, 'npm_packages'),
    conda_packages: readPackages(source, 'conda_packages'),
    datasets: readDatasets(source),
    outputs: readOutputs(source),
    claims: readClaims(source),
  };
  const notes = Object.entries(manifest.datasets)
    .filter(([, { sha256 }]) => sha256 === undefined)
    .map(([name]) => `The dataset ${name} has no sha256, so a change to it would go unnoticed.`);
  return { manifest, notes };
}

function readClaims(source: Source): Claim[] {
  const { claim = [] } = source.root;
  const tables: unknown[] = Array.isArray(claim) ? claim : [claim];
  if (tables.length > MAX_CLAIMS) {
    throw source.refuse(
      ['claim', MAX_CLAIMS],
      `is given ${tables.length} times; the limit is ${MAX_CLAIMS}`,
      'Keep the claims that matter most.',
    );
  }
  const read = readAuditClaims(tables);
  if ('claims' in read) return read.claims;
  const path = ['claim', ...read.path.slice(Array.isArray(claim) ? 0 : 1)];
  const [, fault = read.fault, cure] =
    /^(.*)(?:; | \((?=did you mean))(.*?)(?:(?<=\?)\))?$/.exec(read.fault) ?? [];
  const remedy = cure
    ? cure.charAt(0).toUpperCase() + cure.slice(1) + (cure.endsWith('?') ? '' : '.')
    : 'Correct it; docs/claims.md describes every field.';
  throw source.refuseAt(path, fault, remedy);
}
