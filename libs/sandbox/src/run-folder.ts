import { mkdir, mkdtemp, readdir, readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { unlessCode } from '@replab/contracts';
import { removeFolder } from '@replab/workspace';
import { removeCgroups } from './limits/cgroups.ts';

const HOUR_MS = 3_600_000;

const unlessMissing = unlessCode('ENOENT', 'ENOTDIR');

/**
 * A private folder for one run's /tmp, home and sockets. It is named for its owner, so that a
 * sweep can judge it however little of it a crash has left.
 */
export async function makeRunFolder(scratch: string, owner: string): Promise<string> {
  await mkdir(scratch, { recursive: true, mode: 0o700 });
  return mkdtemp(join(scratch, `run-${owner}.`));
}

export async function removeRunFolder(folder: string): Promise<void> {
  await removeCgroups(folder);
  await removeFolder(folder);
}

export async function sweepRunFolders(
  scratch: string,
  isAlive: (owner: string) => Promise<boolean>,
): Promise<void> {
  for (const name of (await readdir(scratch).catch(unlessMissing)) ?? []) {
    const owner = await ownerOf(scratch, name);
    if (owner === undefined) continue;
    const folder = join(scratch, name);
    const found = await stat(folder).catch(unlessMissing);
    if (found && (await isAbandoned(owner, found.mtimeMs, isAlive))) await removeRunFolder(folder);
  }
}

/** Undefined for what is no run's folder. */
async function ownerOf(scratch: string, name: string): Promise<string | undefined> {
  if (!name.startsWith('sandbox-')) return /^run-(.*)\.\w+$/.exec(name)?.[1];
  // An older release's, which has its owner in a file.
  return (await readFile(join(scratch, name, 'owner'), 'utf8').catch(unlessMissing)) ?? '';
}

/** A run with no owner is a trial, which never takes an hour. */
export async function isAbandoned(
  owner: string | undefined,
  madeAt: number,
  isAlive: (owner: string) => Promise<boolean>,
): Promise<boolean> {
  return owner ? !(await isAlive(owner)) : Date.now() - madeAt > HOUR_MS;
}
