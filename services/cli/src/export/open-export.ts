import { createHash } from 'node:crypto';
import { buffer } from 'node:stream/consumers';
import {
  describeIssues,
  formatBytes,
  oneLine,
  parseJson,
  Refusal,
  type Blobs,
  type Digest,
} from '@replab/contracts';
import pMap from 'p-map';
import { Difference } from './difference.ts';
import { FORMAT_VERSION, LIMITS, Manifest, PLACES, Versioned } from './format.ts';
import { pastLimit, ZipReader } from './zip-reader.ts';

/** A replication as it is stored, in a lab or in an export. */
export interface StoredHistory {
  /** Each event's bytes, oldest first. */
  readonly events: readonly Uint8Array[];
  /** The bytes of the events that enrolled its signers' keys, by their digests. */
  readonly keys: ReadonlyMap<Digest, Uint8Array>;
  readonly blobs: Blobs;
  /** The numbers of the events whose signatures the lab does not count. */
  readonly revoked?: readonly number[] | undefined;
}

/** An export as it is found. Blobs are hashed on every read; all else waits for `checkExport`. */
export interface Export extends StoredHistory {
  readonly manifest: Manifest;
  readonly zip: ZipReader;
  close(): void;
}

const AT_ONCE = { concurrency: 16 };

export async function openExport(file: string): Promise<Export> {
  const zip = await ZipReader.open(file);
  try {
    const manifest = parseManifest(await zip.read(PLACES.manifest), file);
    const names = [...zip.names()];
    const eventNames = eventsAmong(names, zip, manifest);
    const signers = names.flatMap((name) => /^keys\/([0-9a-f]{64})\.json$/.exec(name)?.[1] ?? []);
    const bytes = [...eventNames, ...signers.map(PLACES.key)].reduce(
      (sum, name) => sum + (zip.sizeOf(name) ?? 0),
      0,
    );
    if (bytes > LIMITS.historyBytes) {
      throw pastLimit(`The history in ${file}`, formatBytes(LIMITS.historyBytes));
    }
    const read = (name: string) => zip.read(name, LIMITS.eventBytes);
    const events = await pMap(eventNames, read, AT_ONCE);
    const keys = await pMap(
      signers,
      async (id) => [id, await read(PLACES.key(id))] as const,
      AT_ONCE,
    );
    const blobs = blobsIn(zip);
    return {
      manifest,
      events,
      keys: new Map(keys),
      blobs,
      revoked: manifest.revoked,
      zip,
      close: () => zip.close(),
    };
  } catch (error) {
    zip.close();
    throw error;
  }
}

/** Lends an open export. */
export async function withExport<Value>(
  file: string,
  use: (opened: Export) => Promise<Value>,
): Promise<Value> {
  const opened = await openExport(file);
  try {
    return await use(opened);
  } finally {
    opened.close();
  }
}

function parseManifest(bytes: Uint8Array, file: string): Manifest {
  const invalid = (flaw: string) =>
    new Difference({ kind: 'manifest' }, `${PLACES.manifest} is not valid. ${oneLine(flaw)}`);
  const value = parseJson(new TextDecoder().decode(bytes));
  if (value === undefined) throw invalid('It is not JSON.');
  const version = Versioned.safeParse(value).data?.version ?? 0;
  if (version > FORMAT_VERSION) {
    throw new Refusal(
      'newer-format',
      `${oneLine(file)} is an export of version ${version}, and this replab reads up to version ${FORMAT_VERSION}.`,
      'Upgrade replab.',
    );
  }
  const { data, error } = Manifest.safeParse(value);
  if (error) throw invalid(describeIssues(error));
  return data;
}

function eventsAmong(names: readonly string[], zip: ZipReader, manifest: Manifest): string[] {
  const found: string[] = [];
  while (zip.sizeOf(PLACES.event(found.length + 1)) !== undefined) {
    found.push(PLACES.event(found.length + 1));
  }
  if (found.length >= manifest.events) return found;
  const event = found.length + 1;
  const isEnd = names.filter((name) => name.startsWith('events/')).length === found.length;
  const rest = isEnd ? `, and so is all after it: the history was cut short` : '';
  throw new Difference(
    { kind: 'event', event },
    `Event ${event} of ${manifest.events} is missing${rest}.`,
  );
}

function blobsIn(zip: ZipReader): Blobs {
  async function* stream(digest: Digest) {
    const hash = createHash('sha256');
    for await (const chunk of zip.stream(PLACES.blob(digest))) {
      hash.update(chunk);
      yield chunk;
    }
    if (hash.digest('hex') === digest) return;
    throw new Difference({ kind: 'blob', digest }, `Blob ${digest} was changed.`);
  }
  return {
    stream,
    get: async (digest) => {
      if ((zip.sizeOf(PLACES.blob(digest)) ?? 0) <= LIMITS.bytesInMemory) {
        return buffer(stream(digest));
      }
      throw pastLimit(`Blob ${digest}`, formatBytes(LIMITS.bytesInMemory));
    },
    put: () => Promise.reject(new Error('An export is read-only.')),
  };
}
