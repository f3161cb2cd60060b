import { execFile } from 'node:child_process';
import { mkdir, mkdtemp, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { errorCode } from '@replab/contracts';

const PREFIX = 'sandbox-';
const OWNER_FILE = 'owner';

/** A private folder for one run's /tmp, home and sockets, marked so that a sweep can judge it. */
export async function makeRunFolder(scratch: string, owner: string): Promise<string> {
  await mkdir(scratch, { recursive: true, mode: 0o700 });
  const folder = await mkdtemp(join(scratch, PREFIX));
  await writeFile(join(folder, OWNER_FILE), owner);
  return folder;
}

export async function removeRunFolder(folder: string): Promise<void> {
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
    const owner = await readFile(join(scratch, name, OWNER_FILE), 'utf8').catch(unlessMissing);
    // A folder with no owner yet is being made at this moment.
    if (owner && !(await isAlive(owner))) await removeRunFolder(join(scratch, name));
  }
}

function unlessMissing(error: unknown): undefined {
  if (errorCode(error) === 'ENOENT' || errorCode(error) === 'ENOTDIR') return undefined;
  throw error;
}
