import { isTreePath, type Dataset, type Digest, type Manifest } from '@replab/contracts';
import { collect, entriesOf, type Entry } from './entries.ts';
import { isTable, type KeyPath, type Source } from './source.ts';

const MAX_DATASETS = 100;
export const MAX_OUTPUTS = 1000;
const MAX_URI_LENGTH = 2000;
const DATASET_KEYS = ['uri', 'sha256'];
const DATASET_HINTS = new Map([
  ...['url', 'path', 'file', 'source'].map((key) => [key, 'uri'] as const),
  ...['hash', 'digest', 'checksum', 'sha'].map((key) => [key, 'sha256'] as const),
]);

/** A path as typed on any system, if it stays inside the paper's folder. */
export function insidePath(typed: string): string | undefined {
  const path = typed
    .trim()
    .replace(/[\\/]+/g, '/')
    .replace(/^(\.\/)+|(?<=.)\/$/g, '');
  return isTreePath(path) && !/^([a-z]:|~)\//i.test(path) ? path : undefined;
}

function readDigest(source: Source, path: KeyPath, value: unknown): Digest {
  const digest = /^(?:sha-?256 ?[:=] ?)?([\da-f]{64})$/i.exec(
    typeof value === 'string' ? value.trim() : '',
  )?.[1];
  if (digest !== undefined) return digest.toLowerCase();
  throw source.refuse(
    path,
    'is not a SHA-256 digest',
    'Give all 64 hexadecimal digits, in quotes, as sha256sum prints them or --write-manifest saves them.',
  );
}

export function readOutputs(source: Source): Manifest['outputs'] {
  return collect(source, entriesOf(source, 'outputs', MAX_OUTPUTS), ({ name, path, value }) => {
    const output = insidePath(name);
    if (output !== undefined) return [output, readDigest(source, path, value)];
    throw source.refuse(
      path,
      "is neither a block's name nor a path inside the paper's folder",
      'Write it like table1 or "results/table.csv".',
    );
  });
}

export function readDatasets(source: Source): Manifest['datasets'] {
  const entries = entriesOf(source, 'datasets', MAX_DATASETS, (inner) =>
    Object.keys(inner).some((key) => DATASET_KEYS.includes(key) || DATASET_HINTS.has(key)),
  );
  return collect(source, entries, (entry) => {
    if (/^[\p{L}\p{N}_][\p{L}\p{N}_.-]{0,63}$/u.test(entry.name) && isTreePath(entry.name))
      return [entry.name, readDataset(source, entry)];
    throw source.refuse(
      entry.path,
      'cannot be a name under /data',
      'Use at most 64 letters, digits, dots, dashes or underscores, like train.',
    );
  });
}

function readDataset(source: Source, { path, value }: Entry): Dataset {
  if (!isTable(value)) return { uri: readUri(source, path, value) };
  const stray = Object.keys(value).find((key) => !DATASET_KEYS.includes(key));
  if (stray !== undefined)
    throw source.refuseUnknown([...path, stray], DATASET_KEYS, DATASET_HINTS.get(stray));
  const uri = readUri(source, [...path, 'uri'], value['uri'], value['sha256'] !== undefined);
  if (value['sha256'] === undefined) return { uri };
  return { uri, sha256: readDigest(source, [...path, 'sha256'], value['sha256']) };
}

function readUri(source: Source, path: KeyPath, value: unknown, hasDigest = false): string {
  const remedy = 'Give a URL, or a path from the manifest, like { uri = "data/train.csv" }.';
  if (typeof value !== 'string')
    throw source.refuse(path, value === undefined ? 'is missing' : 'must be in quotes', remedy);
  const typed = value.trim();
  if (typed.length > MAX_URI_LENGTH)
    throw source.refuse(path, `is longer than ${MAX_URI_LENGTH} characters`, remedy);
  const isUrl = /^[a-z][a-z\d+.-]+:\/\//i.test(typed);
  if (isUrl && /:\/\/\P{Cc}+$/u.test(typed) && !/\p{Cc}/u.test(typed)) return typed;
  const inside = isUrl ? undefined : insidePath(typed);
  if (inside !== undefined) return inside;
  // Only one who has a file can give its digest, so this shows a stranger nothing new.
  const [, up = '', rest = ''] = /^((?:\.\.\/)+)(.*)$/.exec(typed.replaceAll('\\', '/')) ?? [];
  const beyond = insidePath(rest);
  if (beyond !== undefined && hasDigest) return up + beyond;
  if (beyond !== undefined) {
    throw source.refuse(
      path,
      "is a path out of the paper's folder, with no sha256",
      'Give its sha256, or move it into the folder.',
    );
  }
  throw source.refuse(path, "is neither a URL nor a path inside the paper's folder", remedy);
}
