import { execFile } from 'node:child_process';
import { mkdir, mkdtemp, readdir, readFile, rm, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { errorCode } from '@replab/contracts';
import { removeCgroups } from './limits/cgroups.ts';

const PREFIX = 'sandbox-';
const OWNER_FILE = 'owner';
const HOUR_MS = 3_600_000;

/** A private folder for one run's /tmp, home and sockets, marked so that a sweep can judge it. */
export async function makeRunFolder(scratch: string, owner: string): Promise<string> {
  await mkdir(scratch, { recursive: true, mode: 0o700 });
  const folder = await mkdtemp(join(scratch, PREFIX));
  await writeFile(join(folder, OWNER_FILE), owner);
  return folder;
}

export async function removeRunFolder(folder: string): Promise<void> {
  await removeCgroups(folder);
  try {
    await rm(folder, { recursive: true, force: true });
  } catch {
    // A run may leave read-only folders, or paths too long for Node. Neither tool follows links.
    const run = promisify(execFile);
    await run('chmod', ['-R', 'u+rwX', '--', folder]).catch(() => undefined);
    await run('rm', ['-rf', '--', folder]);
  }
}

export async function sweepRunFolders(
  scratch: string,
  isAlive: (owner: string) => Promise<boolean>,
): Promise<void> {
  for (const name of (await readdir(scratch).catch(unlessMissing)) ?? []) {
    if (!name.startsWith(PREFIX)) continue;
    const folder = join(scratch, name);
    const owner = await readFile(join(folder, OWNER_FILE), 'utf8').catch(unlessMissing);
    const found = await stat(folder).catch(unlessMissing);
    if (found && (await isAbandoned(owner, found.mtimeMs, isAlive))) await removeRunFolder(folder);
  }
}

/** A run with no owner is a trial, or is being made at this moment. Neither takes an hour. */
export async function isAbandoned(
  owner: string | undefined,
  madeAt: number,
  isAlive: (owner: string) => Promise<boolean>,
): Promise<boolean> {
  return owner ? !(await isAlive(owner)) : Date.now() - madeAt > HOUR_MS;
}

function unlessMissing(error: unknown): undefined {
  if (errorCode(error) === 'ENOENT' || errorCode(error) === 'ENOTDIR') return undefined;
  throw error;
}
