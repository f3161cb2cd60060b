import { constants, open, type FileHandle } from 'node:fs/promises';
import { resolve } from 'node:path';
import { explain, oneLine, plural, Refusal } from '@replab/contracts';
import { grantsFor, type Item } from '@replab/eventlog';
import type { Lab } from '@replab/host';
import type { Output } from '../terminal.ts';
import { closeLab, refuseCompany } from './alone.ts';
import { BackupReader, type Summary } from './backup-format.ts';
import { restorePlaces } from './places.ts';
import { stepsOf } from './progress.ts';

/** Writes that are under way at once. */
const BATCH = { items: 128, bytes: 4 * 1024 * 1024 };

/** Another role could close the lab, and then not fill it. The users of other servers are not known here. */
export function refuseAllButAdmin(url: string): void {
  const roles = grantsFor({ subscribers: [], webhooks: [] });
  const { role = 'admin' } = roles.find(({ user }) => url.includes(`//${user}:`)) ?? {};
  if (role === 'admin') return;
  throw new Refusal(
    'denied',
    `Only an admin can restore this lab, and REPLAB_NATS_URL is that of the role ${role}.`,
    'Load the variables of admin.env, and restore again.',
  );
}

/** Puts a backup's blobs and events into a lab that is empty, or holds the start of the same log. */
export async function restoreLog(lab: Lab, typed: string, err: Output) {
  const file = resolve(typed);
  const handle = await openFile(file);
  try {
    const { upkeep, liveStates, log } = lab.bus;
    await refuseCompany(lab, 'restore');
    const held = await log.lastSequence();
    const summary = await check(lab, new BackupReader(handle, file), err);
    const wasClosed = (await upkeep.closedBy('restore')) !== undefined;
    await closeLab(lab, 'restore');
    if ((await log.lastSequence()) !== held) {
      if (!wasClosed) await upkeep.open('restore');
      throw holdsOther('It gained events while the backup was being checked.');
    }
    await write(lab, new BackupReader(handle, file), held, err);
    await liveStates.forgetPositions();
    for (const name of await liveStates.names()) {
      await liveStates.forget(name);
      await liveStates.markUnfinished(name, false);
    }
    if (wasClosed || held < summary.events) await restorePlaces(lab, summary, held);
    await upkeep.open('restore');
    return { file, ...summary, events_added: summary.events - held };
  } finally {
    await handle.close();
  }
}

async function openFile(file: string): Promise<FileHandle> {
  const refuse = (why: string) =>
    new Refusal(
      'not-found',
      `Cannot read ${oneLine(file)} (${why}).`,
      'Give the file that `replab backup` wrote.',
    );
  // A pipe with no writer would otherwise keep it waiting.
  const handle = await open(file, constants.O_RDONLY | constants.O_NONBLOCK).catch(
    (error: unknown) => {
      throw refuse(explain(error).split(',')[0] ?? '');
    },
  );
  if ((await handle.stat()).isFile()) return handle;
  await handle.close();
  throw refuse('it is not a plain file');
}

/** Reads the whole file, and compares it with every event that the lab has. */
async function check({ bus }: Lab, reader: BackupReader, err: Output): Promise<Summary> {
  const summary = await reader.summary();
  const { events: extent } = await bus.vault.extents();
  const held = bus.vault.events(extent);
  const step = stepsOf(err, 'Checking the backup', summary.events + summary.blobs);
  let agrees = extent.count === extent.last;
  for await (const { kind, name, bytes } of reader.items()) {
    step();
    if (kind !== 'event' || !agrees) continue;
    const own = await held.next();
    agrees = own.done ?? false;
    if (!own.done) agrees = own.value.name === name && Buffer.compare(own.value.bytes, bytes) === 0;
  }
  if (!agrees) throw holdsOther(`Its log has ${plural(extent.count, 'event')} of its own.`);
  if (extent.count <= summary.events) return summary;
  const later = plural(extent.count - summary.events, 'later event');
  throw holdsOther(`It has all of the backup, and ${later}.`);
}

function holdsOther(detail: string): Refusal {
  return new Refusal(
    'wrong-state',
    `This lab holds what the backup does not. ${detail}`,
    'Restore into a new lab: set REPLAB_HOME to a new folder, or REPLAB_NATS_URL to a new server.',
  );
}

async function write({ bus }: Lab, reader: BackupReader, held: number, err: Output) {
  const summary = await reader.summary();
  const step = stepsOf(err, 'Restoring', summary.events + summary.blobs);
  let sequence = 0;
  const place = async (item: Item) => {
    if (item.kind !== 'event') await bus.vault.placeBlob(item);
    else if (++sequence > held) await bus.vault.placeEvent(item, sequence);
    step();
  };
  for await (const batch of inBatches(reader.items())) {
    // The first to fail is the cause of those after it.
    for (const result of await Promise.allSettled(batch.map(place))) {
      if (result.status === 'rejected') throw result.reason;
    }
  }
}

/** No batch mixes kinds, so that nothing is stored before what it cites. */
async function* inBatches(items: AsyncIterable<Item>): AsyncGenerator<Item[]> {
  let batch: Item[] = [];
  let bytes = 0;
  for await (const item of items) {
    if (batch.length === BATCH.items || bytes >= BATCH.bytes || batch[0]?.kind !== item.kind) {
      yield batch;
      [batch, bytes] = [[], 0];
    }
    batch.push(item);
    bytes += item.bytes.length;
  }
  yield batch;
}
