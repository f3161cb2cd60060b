import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { readdir } from 'node:fs/promises';
import type { Digest } from '@replab/contracts';
import { measure } from '@replab/workspace';

const ESCAPES: Readonly<Record<string, string>> = { '\\': '\\\\', '\n': '\\n', '\r': '\\r' };

export interface Measured {
  readonly sha256: Digest;
  readonly bytes: number;
}

export async function measureFile(path: string | Buffer, signal: AbortSignal): Promise<Measured> {
  const { digest, size } = await measure(createReadStream(path, { signal }));
  return { sha256: digest, bytes: size };
}

/**
 * As `find . -type f -print0 | LC_ALL=C sort -z | xargs -0 sha256sum | sha256sum`. Names are held
 * in Latin-1, a character for each byte, so that they sort as bytes and need not be UTF-8.
 */
export async function measureFolder(folder: string, signal: AbortSignal): Promise<Measured> {
  const onDisk = (name: string) =>
    Buffer.concat([Buffer.from(`${folder}/`), Buffer.from(name, 'latin1')]);
  const files: string[] = [];
  const folders = ['.'];
  for (const parent of folders) {
    for (const entry of await readdir(onDisk(parent), {
      withFileTypes: true,
      encoding: 'buffer',
    })) {
      const name = `${parent}/${entry.name.toString('latin1')}`;
      if (entry.isDirectory()) folders.push(name);
      else if (entry.isFile()) files.push(name);
    }
  }

  const hash = createHash('sha256');
  // Given no file, xargs still runs sha256sum, which reads an empty input.
  if (files.length === 0) hash.update(`${createHash('sha256').digest('hex')}  -\n`);
  let bytes = 0;
  for (const name of files.sort()) {
    const file = await measureFile(onDisk(name), signal);
    const escaped = name.replace(/[\\\n\r]/g, (character) => ESCAPES[character] ?? character);
    hash.update(`${escaped === name ? '' : '\\'}${file.sha256}  ${escaped}\n`, 'latin1');
    bytes += file.bytes;
  }
  return { sha256: hash.digest('hex'), bytes };
}
