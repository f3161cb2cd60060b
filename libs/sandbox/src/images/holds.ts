import { randomUUID } from 'node:crypto';
import { mkdir, readdir, rm, writeFile } from 'node:fs/promises';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { errorCode } from '@replab/contracts';

/**
 * Notes that this process uses a folder of `images`, until it ends or calls the result. The note is
 * a file rather than a lock, because a cluster's hosts share a home but often not its locks.
 */
export async function hold(images: string, folder: string): Promise<() => Promise<void>> {
  const note = join(images, 'holds', [folder, process.pid, thisHost(), randomUUID()].join('@'));
  try {
    await mkdir(join(images, 'holds'), { recursive: true });
    await writeFile(note, '');
  } catch (error) {
    // Images that this user cannot change can still be run.
    if (!['EACCES', 'EROFS'].includes(errorCode(error) ?? '')) throw error;
  }
  return () => rm(note, { force: true });
}

/** Whether a process may still use the folder. One on another host is taken to be alive. */
export async function isHeld(images: string, folder: string): Promise<boolean> {
  let held = false;
  for (const note of await readdir(join(images, 'holds')).catch(() => [])) {
    const [name, pid, host] = note.split('@');
    if (name !== folder) continue;
    if (host !== thisHost() || isAlive(Number(pid))) held = true;
    else await rm(join(images, 'holds', note), { force: true });
  }
  return held;
}

function thisHost(): string {
  return encodeURIComponent(hostname());
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) !== 'ESRCH';
  }
}
