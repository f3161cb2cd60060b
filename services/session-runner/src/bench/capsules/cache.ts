import { randomUUID } from 'node:crypto';
import { mkdir, readdir, readFile, rename, stat, utimes, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Digest, encodeText, unlessCode } from '@replab/contracts';
import type { Lab } from '@replab/host';
import { digestOf } from '@replab/workspace';
import type { Capsule } from './capsule.ts';

/** A task that opened an older version of an archive has long since made its copy by then. */
const KEEP_REPLACED_MS = 24 * 3_600_000;

/**
 * The capsule from `origin` at that `version`, which `make` unpacks in a work folder if it is new.
 * One rename puts it in the cache, so it is whole or absent, and of two processes the first wins.
 */
export async function cached(
  lab: Lab,
  { origin, version }: { origin: string; version: string },
  make: (work: string) => Promise<Capsule>,
): Promise<Capsule> {
  const versions = await lab.home.privateFolder(
    'capsules',
    digestOf(encodeText(origin)).slice(0, 32),
  );
  const place = join(versions, version);
  const now = new Date();
  const isThere = await utimes(place, now, now).then(() => true, unlessCode('ENOENT'));
  if (!isThere) {
    await lend(lab, async (work) => {
      const { folder, digest } = await make(work);
      const entry = join(work, 'entry');
      await mkdir(entry);
      await rename(folder, join(entry, 'files'));
      await writeFile(join(entry, 'digest'), digest, { flush: true });
      await rename(entry, place).catch(unlessCode('ENOTEMPTY', 'EEXIST'));
    });
  }
  for (const other of await readdir(versions)) {
    const found = await stat(join(versions, other)).catch(unlessCode('ENOENT'));
    if (!found || Date.now() - found.mtimeMs < KEEP_REPLACED_MS) continue;
    await lend(lab, (bin) =>
      rename(join(versions, other), join(bin, other)).catch(unlessCode('ENOENT')),
    );
  }
  const digest = Digest.parse(await readFile(join(place, 'digest'), 'utf8'));
  return { folder: join(place, 'files'), digest };
}

function lend(lab: Lab, use: (folder: string) => Promise<unknown>) {
  return lab.workFolders.lend(`capsule-${randomUUID()}`, use);
}
