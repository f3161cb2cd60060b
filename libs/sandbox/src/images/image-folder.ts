import { randomBytes } from 'node:crypto';
import { mkdir, readdir, readFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { Refusal } from '@replab/contracts';
import { removeFolder, writeAtomically } from '@replab/workspace';
import { z } from 'zod';
import { hold, isHeld } from './holds.ts';

const Record = z.object({
  /** `sha256:` and 64 hexadecimal digits. */
  digest: z.string(),
  /** The name of the folder, beside this record, that holds the image's files. */
  root: z.string(),
  /** The variables that the image sets, such as PATH. */
  env: z.record(z.string(), z.string()),
});

/** An unpacked image, on which bubblewrap and Apptainer run. `root` is its `/`. */
export type ImageFolder = z.infer<typeof Record>;

/** Where the record of an unpacked image lies. */
export function imageRecordPath(images: string, name: string): string {
  return join(images, `${encodeURIComponent(name)}.json`);
}

/** The image's folder, which no build removes for as long as this process lives. */
export async function findImageFolder(
  images: string,
  name: string,
): Promise<ImageFolder | undefined> {
  const path = imageRecordPath(images, name);
  let held: string | undefined;
  // A build may replace the image between reading its record and holding its folder.
  for (let record = await readRecord(path); record; record = await readRecord(path)) {
    if (record.root === held) return { ...record, root: join(images, record.root) };
    held = record.root;
    await hold(images, held);
  }
  return undefined;
}

/** An empty folder for a build. Unless it is recorded, it is unused once this process lets it go. */
export async function newFolder(images: string) {
  const name = `build-${randomBytes(6).toString('hex')}`;
  const release = await hold(images, name);
  await mkdir(join(images, name));
  return { path: join(images, name), release };
}

/** Gives the name to this folder in one step. Whoever found the old one keeps it. */
export async function recordImageFolder(images: string, name: string, image: ImageFolder) {
  const record = { ...image, root: basename(image.root) };
  await writeAtomically(imageRecordPath(images, name), `${JSON.stringify(record, null, 2)}\n`);
}

/** Removes replaced images that nobody runs on any more, and whatever builds have left. */
export async function removeUnusedFolders(images: string): Promise<void> {
  for (const name of (await readdir(images)).filter((entry) => /^build-[\da-f]{12}$/.test(entry))) {
    // In this order: a builder records before it lets go, and a finder holds before it trusts a record.
    const isUsed =
      (await isHeld(images, name)) ||
      (await isRecorded(images, name)) ||
      (await isHeld(images, name));
    if (!isUsed) await removeFolder(join(images, name));
  }
}

async function isRecorded(images: string, root: string): Promise<boolean> {
  const files = (await readdir(images)).filter((entry) => entry.endsWith('.json'));
  const records = await Promise.all(
    files.map((file) => readRecord(join(images, file)).catch(() => undefined)),
  );
  return records.some((record) => record?.root === root);
}

async function readRecord(path: string): Promise<ImageFolder | undefined> {
  const text = await readFile(path, 'utf8').catch(() => undefined);
  try {
    return text === undefined ? undefined : Record.parse(JSON.parse(text));
  } catch (cause) {
    const remedy = 'Run `replab image build` to make it anew.';
    throw new Refusal('machine-lacks', `The image's record, ${path}, is damaged.`, remedy, {
      cause,
    });
  }
}
