import { constants, lstatSync, type Stats } from 'node:fs';
import { open, type FileHandle } from 'node:fs/promises';
import { join } from 'node:path';
import { errorCode, isTreePath, parentsOf } from '@replab/contracts';
import { fileTooLarge } from './store.ts';

const ABSENT = ['ENOENT', 'ENOTDIR'];
const BARRED = ['EACCES', 'EPERM', 'ELOOP', 'ENXIO', 'ENAMETOOLONG'];

/** Whether the folder's content caused an error, as opposed to the machine (a failing disk). */
export function isContentFault(error: unknown): boolean {
  return [...ABSENT, ...BARRED].includes(errorCode(error) ?? '');
}

/** What stands at a path, with a link seen as a link. */
export function inspect(path: string): Stats | 'absent' | 'unreadable' {
  try {
    return lstatSync(path);
  } catch (error) {
    if (!isContentFault(error)) throw error;
    return ABSENT.includes(errorCode(error) ?? '') ? 'absent' : 'unreadable';
  }
}

/** Opens a regular file; undefined for a link, a FIFO or anything else that cannot be read. */
export async function openRegular(path: string): Promise<FileHandle | undefined> {
  let file: FileHandle;
  try {
    file = await open(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  } catch (error) {
    if (isContentFault(error)) return undefined;
    throw error;
  }
  if ((await file.stat()).isFile()) return file;
  await file.close();
  return undefined;
}

/** A file's first `size` bytes, so that one that grows meanwhile stays within what was checked. */
export async function* chunksOf(file: FileHandle, size: number): AsyncGenerator<Uint8Array> {
  for (let position = 0; position < size;) {
    const buffer = Buffer.allocUnsafe(Math.min(size - position, 1024 * 1024));
    const { bytesRead } = await file.read(buffer, 0, buffer.length, position);
    if (bytesRead === 0) return;
    position += bytesRead;
    yield buffer.subarray(0, bytesRead);
  }
}

export async function bytesOf(file: FileHandle, size: number): Promise<Uint8Array> {
  const chunks = [];
  for await (const chunk of chunksOf(file, size)) chunks.push(chunk);
  return Buffer.concat(chunks);
}

/**
 * One regular file from the folder of a sandbox that has ended, with no link followed at any
 * level. Undefined when it is absent, unreadable or not a regular file.
 */
export async function readUntrusted(
  folder: string,
  relativePath: string,
  maxBytes: number,
): Promise<Uint8Array | undefined> {
  if (!isTreePath(relativePath)) return undefined;
  for (const path of [...parentsOf(relativePath), relativePath]) {
    const found = inspect(join(folder, path));
    if (typeof found === 'string') return undefined;
    if (!(path === relativePath ? found.isFile() : found.isDirectory())) return undefined;
  }
  const file = await openRegular(join(folder, relativePath));
  if (!file) return undefined;
  try {
    const { size } = await file.stat();
    if (size > maxBytes) throw fileTooLarge(relativePath, size, maxBytes);
    return await bytesOf(file, size);
  } finally {
    await file.close();
  }
}
