import { rename } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { PassThrough, Readable } from 'node:stream';
import { writeAtomically } from '@replab/workspace';
import { ZipFile } from 'yazl';
import { withTemporaryFolder } from '../temporary-folder.ts';

export interface ZipItem {
  readonly name: string;
  readonly size: number;
  /** Called when the item's turn comes. */
  content(): AsyncIterable<Uint8Array> | Iterable<Uint8Array>;
}

export function itemOf(name: string, bytes: Uint8Array): ZipItem {
  return { name, size: bytes.length, content: () => [bytes] };
}

/** The file appears whole or not at all. */
export function writeZip(file: string, items: readonly ZipItem[], mtime: Date): Promise<void> {
  return withTemporaryFolder(join(dirname(file), '.replab-export-'), async (folder) => {
    const draft = join(folder, 'draft');
    await writeAtomically(draft, zipOf(items, mtime));
    await rename(draft, file);
  });
}

/** The bytes of a zip file, made as they are read. It uses zip64 where sizes or numbers call for it. */
async function* zipOf(items: readonly ZipItem[], mtime: Date): AsyncIterable<Uint8Array> {
  const zip = new ZipFile();
  const output = zip.outputStream.pipe(new PassThrough());
  const fail = (error: Error) => output.destroy(error);
  zip.on('error', fail);
  for (const item of items) {
    zip.addReadStreamLazy(item.name, { size: item.size, mtime, mode: 0o100644 }, (give) =>
      give(null, Readable.from(item.content(), { objectMode: false }).on('error', fail)),
    );
  }
  zip.end();
  yield* output as AsyncIterable<Uint8Array>;
}
