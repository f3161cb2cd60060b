import { open, stat } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { errorCode, explain, formatBytes, formatCount, oneLine, Refusal } from '@replab/contracts';
import { getFileNameLowLevel, openPromise, type Entry, type ZipFile } from 'yauzl';
import { Difference } from './difference.ts';
import { LIMITS, PLACES } from './format.ts';

/** What macOS and Windows add to a folder that was unpacked, and to the zip that is made of it. */
const LITTER = /(^|\/)(__MACOSX\/|(\.DS_Store|\._[^/]*|Thumbs\.db|desktop\.ini)$)/;
const OUR_NAMES = /replab-export\.json|events[/\\]\d{6}\.json|blobs[/\\][0-9a-f]{64}/;
const DEFLATE = 8;

/** The files of an export's zip, by their names below its top folder. No name is ever a path on disk. */
export class ZipReader {
  private constructor(
    private readonly zip: ZipFile,
    private readonly entries: ReadonlyMap<string, Entry>,
    /** The names of files outside that folder, and of those that are there twice. */
    readonly strays: readonly string[],
  ) {}

  static async open(file: string): Promise<ZipReader> {
    await requireFile(file);
    let zip: ZipFile | undefined;
    try {
      // Names are decoded here, since the library would stop at one that is unsafe to unpack.
      zip = await openPromise(file, { autoClose: false, decodeStrings: false });
      const listed = await list(zip, file);
      const top = topFolder(listed, file);
      const entries = new Map<string, Entry>();
      const strays = [];
      for (const [name, entry] of listed) {
        const below = name.slice(top.length);
        if (name.startsWith(top) && !entries.has(below)) entries.set(below, entry);
        else strays.push(name);
      }
      return new ZipReader(zip, entries, strays);
    } catch (error) {
      zip?.close();
      throw error instanceof Refusal ? error : await unreadable(file, error);
    }
  }

  names(): Iterable<string> {
    return this.entries.keys();
  }

  /** Undefined if there is no such file. Reading one stops as soon as it is past this size. */
  sizeOf(name: string): number | undefined {
    return this.entries.get(name)?.uncompressedSize;
  }

  async *stream(name: string): AsyncGenerator<Uint8Array> {
    const place = { kind: 'file', path: name } as const;
    const entry = this.entries.get(name);
    if (!entry) throw new Difference(place, `${name} is missing.`);
    try {
      yield* (await this.zip.openReadStreamPromise(entry)) as AsyncIterable<Uint8Array>;
    } catch (error) {
      throw new Difference(place, `${name} cannot be unpacked: ${oneLine(explain(error))}.`);
    }
  }

  async read(name: string, maxBytes: number = LIMITS.bytesInMemory): Promise<Uint8Array> {
    const size = this.sizeOf(name) ?? 0;
    if (size > maxBytes) throw pastLimit(name, formatBytes(maxBytes));
    return buffer(this.stream(name));
  }

  close(): void {
    this.zip.close();
  }
}

export function pastLimit(subject: string, limit: string): Refusal {
  return new Refusal(
    'too-large',
    `${oneLine(subject)} is past the limit of ${limit}.`,
    'replab makes and reads no export that large. docs/exports.md lists the limits.',
  );
}

async function list(zip: ZipFile, file: string): Promise<[string, Entry][]> {
  // Zipped again on a Mac, each file may have a twin under __MACOSX.
  if (zip.entryCount > 2 * LIMITS.entries) throw tooManyFiles(file);
  const listed: [string, Entry][] = [];
  let [packed, unpacked] = [0, 0];
  for await (const entry of zip.eachEntry()) {
    const { generalPurposeBitFlag: flags, fileNameRaw, extraFields } = entry;
    const name = getFileNameLowLevel(flags, fileNameRaw, extraFields, false);
    if (name.endsWith('/') || LITTER.test(name)) continue;
    if (listed.push([name.replace(/^\.\//, ''), entry]) > LIMITS.entries) throw tooManyFiles(file);
    packed += entry.compressedSize;
    unpacked += entry.uncompressedSize;
    if (unpacked > LIMITS.bytes) throw pastLimit(`${file}, unpacked,`, formatBytes(LIMITS.bytes));
    // Entries that share their bytes could inflate without bound. Deflate alone gives 1,032 for one.
    if (packed > zip.fileSize) throw new Error('its entries overlap');
    if (entry.isEncrypted() || ![0, DEFLATE].includes(entry.compressionMethod)) {
      throw new Refusal(
        'unsupported',
        `${oneLine(file)} has a password, or a compression other than deflate.`,
        'Unpack it, and zip the folder again in the ordinary way.',
      );
    }
  }
  return listed;
}

export function tooManyFiles(file: string): Refusal {
  return pastLimit(file, `${formatCount(LIMITS.entries)} files`);
}

function topFolder(listed: readonly [string, Entry][], file: string): string {
  const names = listed.map(([name]) => name);
  const [manifest] = names
    .filter((name) => `/${name}`.endsWith(`/${PLACES.manifest}`))
    .sort((a, b) => a.length - b.length);
  if (manifest !== undefined) return manifest.slice(0, -PLACES.manifest.length);
  if (names.some((name) => name.endsWith(PLACES.event(1)))) {
    throw new Difference({ kind: 'manifest' }, `${PLACES.manifest} is missing.`);
  }
  const inner = names.length === 1 && names[0]?.endsWith('.zip');
  throw new Refusal(
    'bad-input',
    `${oneLine(file)} is a zip file, but not an export of replab.`,
    inner ? 'Unpack it, and give the zip file that it holds.' : GIVE_AN_EXPORT,
  );
}

const GIVE_AN_EXPORT = 'Give a file that `replab export` made.';

async function requireFile(file: string): Promise<void> {
  const refuse = (flaw: string, remedy: string) =>
    new Refusal('bad-input', `${oneLine(file)} ${flaw}.`, remedy);
  const stats = await stat(file).catch(() => undefined);
  if (!stats) throw refuse('does not exist', 'Check the path; put one with spaces in quotes.');
  if (stats.isDirectory()) {
    throw refuse('is a folder', 'Give the zip file. If it was unpacked, zip the folder again.');
  }
  if (!stats.isFile()) throw refuse('is not a file', 'Save the export as a file first.');
}

/** A zip lists its files at its end, so one that was cut short is known only by how it begins. */
async function unreadable(file: string, error: unknown): Promise<Refusal> {
  if (errorCode(error) === 'EACCES') {
    return new Refusal('bad-input', `${oneLine(file)} cannot be read.`, 'Check its permissions.');
  }
  if (await beginsAsExport(file)) {
    const message = `The zip file was cut short or is damaged: ${oneLine(explain(error).split('. ')[0] ?? '')}.`;
    return new Difference({ kind: 'zip' }, message, 'Download or copy it again.');
  }
  return new Refusal('bad-input', `${oneLine(file)} is not a zip file.`, GIVE_AN_EXPORT);
}

async function beginsAsExport(file: string): Promise<boolean> {
  const handle = await open(file);
  try {
    const { buffer: start, bytesRead } = await handle.read(Buffer.alloc(1024 ** 2));
    const text = start.toString('latin1', 0, bytesRead);
    return text.startsWith('PK') && OUR_NAMES.test(text);
  } finally {
    await handle.close();
  }
}
