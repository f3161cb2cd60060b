import { lstat, open, readdir, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { errorCode, explain, isRefusal, oneLine, Refusal } from '@replab/contracts';
import { INSTANCE, sighting, type Lab } from '@replab/host';
import { withTemporaryFolder } from '../temporary-folder.ts';
import type { Output } from '../terminal.ts';
import { BackupReader, encodeBackup, type Summary } from './backup-format.ts';
import { isOutOfRoom } from './blame-disk.ts';
import { placesIn } from './places.ts';
import { stepsOf } from './progress.ts';

const DRAFT = '.replab-backup.';
const NAME_A_FILE = 'Give a file, such as lab.backup.';

/** Writes all that the lab holds now, while it goes on. The file appears whole or not at all. */
export async function writeBackup(lab: Lab, typed: string, err: Output) {
  if (typed.trim() === '' || typed === '-' || typed.endsWith('/')) {
    throw new Refusal('bad-usage', 'A backup is written to a file.', NAME_A_FILE);
  }
  const file = resolve(typed);
  const { vault, log } = lab.bus;
  // They are read first, so that none lies past the end of the backup.
  const places = await placesIn(lab);
  const { events, blobs } = await vault.extents();
  const gaps = events.last - events.count;
  const summary: Summary = {
    ...{ created: new Date().toISOString(), events: events.count, blobs: blobs.count },
    sequence: events.last,
    head: (events.count > 0 && (await log.digestAt(events.last))) || null,
    // A restore closes gaps. An event that comes twice is better than one that never does.
    places: places.map((place) => ({ ...place, after: Math.max(place.after - gaps, 0) })),
  };
  const step = stepsOf(err, 'Backing up', events.count + blobs.count);
  async function* items() {
    for (const part of [vault.blobs(blobs), vault.events(events)]) {
      for await (const item of part) {
        yield item;
        step();
      }
    }
  }
  try {
    await refuseToReplace(lab, file);
    await removeDeadDrafts(dirname(file));
    await withTemporaryFolder(join(dirname(file), `${DRAFT}${INSTANCE}.`), async (folder) => {
      const draft = join(folder, 'draft');
      await writeFile(draft, encodeBackup(summary, items()), { mode: 0o600 });
      await sync(draft);
      await refuseToReplace(lab, file);
      await rename(draft, file);
    });
    // Not every file system can sync a folder.
    await sync(dirname(file)).catch(() => undefined);
  } catch (error) {
    throw explained(error, file);
  }
  return { file, bytes: (await lstat(file)).size, ...summary };
}

/** Only a backup that this lab continues is replaced: `backup` typed for `restore` must cost nothing. */
async function refuseToReplace({ bus }: Lab, file: string): Promise<void> {
  const stats = await lstat(file).catch(() => undefined);
  if (!stats || (stats.isFile() && stats.size === 0)) return;
  if (stats.isDirectory())
    throw new Refusal('bad-usage', `${oneLine(file)} is a folder.`, NAME_A_FILE);
  const old = stats.isFile() ? await summaryOf(file) : undefined;
  if (old && (old.head === null || old.head === (await bus.log.digestAt(old.sequence)))) return;
  const what = old
    ? 'a backup with events that this lab lacks'
    : 'not a backup that replab can read';
  throw new Refusal(
    'name-taken',
    `${oneLine(file)} already exists, and is ${what}.`,
    'Give another name, or remove that file.',
  );
}

async function summaryOf(file: string): Promise<Summary | undefined> {
  const handle = await open(file);
  try {
    return await new BackupReader(handle, file).summary();
  } catch (error) {
    if (isRefusal(error, 'bad-input') || isRefusal(error, 'newer-format')) return undefined;
    throw error;
  } finally {
    await handle.close();
  }
}

/** A backup that was killed leaves its draft, which may be large. */
async function removeDeadDrafts(folder: string): Promise<void> {
  for (const name of await readdir(folder).catch(() => [])) {
    const [instance = ''] = name.slice(DRAFT.length).split('.');
    if (!name.startsWith(DRAFT) || sighting(instance) !== 'dead') continue;
    await rm(join(folder, name), { recursive: true, force: true });
  }
}

async function sync(path: string): Promise<void> {
  const handle = await open(path);
  await handle.sync().finally(() => handle.close());
}

function explained(cause: unknown, file: string): unknown {
  const code = errorCode(cause) ?? '';
  if (isOutOfRoom(cause)) {
    const message = `There is no room for the backup in ${oneLine(dirname(file))}. Nothing there was changed.`;
    return new Refusal('machine-lacks', message, 'Free some, or give another place.', { cause });
  }
  if (!['ENOENT', 'ENOTDIR', 'EACCES', 'EPERM', 'EROFS', 'ENAMETOOLONG'].includes(code))
    return cause;
  return new Refusal(
    'bad-usage',
    `Cannot write ${oneLine(file)} (${explain(cause).split(',')[0] ?? code}).`,
    'Give a file in a folder that exists, and that you may write to.',
    { cause },
  );
}
