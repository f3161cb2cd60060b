import { createReadStream } from 'node:fs';
import { open } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import { createGunzip } from 'node:zlib';
import { errorCode } from '@replab/contracts';
import { tarReader, type Bytes, type Header } from '@replab/workspace/tar';

export async function isGzip(file: string): Promise<boolean> {
  const handle = await open(file);
  const { buffer } = await handle.read(Buffer.alloc(2), 0, 2, 0).finally(() => handle.close());
  return buffer.readUInt16BE() === 0x1f8b;
}

/** The members of a tar archive, gzipped or not. It throws if the file is damaged, even at its very end. */
export async function* readTar(
  file: string,
  signal: AbortSignal,
): AsyncGenerator<{ header: Header; content: Bytes }> {
  const { input, members } = tarReader();
  const filters = (await isGzip(file)) ? [createGunzip()] : [];
  const read = pipeline([createReadStream(file, { signal }), ...filters, input]);
  read.catch(() => undefined);
  for await (const member of members) {
    yield { header: member.header, content: member as Bytes };
    member.resume();
  }
  await read;
}

/** Whether reading failed for what the archive holds, rather than for the machine. */
export function isDamage(error: unknown): boolean {
  const code = errorCode(error);
  return code === undefined || /^(Z_|STREAM_DESTROYED)/.test(code);
}
