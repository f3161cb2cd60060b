import { explain, isRefusal, Refusal, type Digest } from '@replab/contracts';
import { unseal, type Link } from '@replab/eventlog';
import type { Lab } from '@replab/host';
import pMap from 'p-map';
import type { Output } from '../terminal.ts';
import { closeLab, refuseCompany } from './alone.ts';
import { stepsOf } from './progress.ts';

const DIGEST_LENGTH = 64;
const AT_ONCE = { concurrency: 8 };
/** Well within a lease, so that one who was let in while this process stood still is seen. */
const LOOK_EVERY_MS = 5_000;

/** Removes the blobs that nothing cites. A dry run only counts them, and may have company. */
export async function collectBlobs(lab: Lab, dryRun: boolean, err: Output) {
  const { vault, upkeep, log } = lab.bus;
  if (!dryRun) await closeLab(lab, 'collect');
  try {
    const uncited = await vault.digests();
    const stored = uncited.size;
    const end = await mark(lab, uncited, err).catch((cause: unknown) => {
      if (!isRefusal(cause, 'damaged-log') && !isRefusal(cause, 'newer-format')) throw cause;
      const message = `Nothing was removed, since not all of the lab can be read. ${cause.message}`;
      throw new Refusal(cause.code, message, cause.remedy, { cause });
    });
    const [lists, others]: [Digest[], Digest[]] = [[], []];
    let bytes = 0;
    const weigh = async (digest: Digest) => {
      const item = await vault.blob(digest);
      bytes += item?.bytes.length ?? 0;
      (item?.kind === 'chunk-list' ? lists : others).push(digest);
    };
    await pMap(uncited, weigh, AT_ONCE);
    // Lists go before their chunks, so that a kill leaves no blob that is there in part.
    if (!dryRun) await sweep([...lists, ...others], end);
    return { dry_run: dryRun, blobs: uncited.size, bytes, kept: stored - uncited.size };
  } finally {
    // The sign of a process that has ended counts for nothing.
    if (!dryRun) await upkeep.open('collect').catch(() => undefined);
  }

  async function sweep(digests: readonly Digest[], end: number): Promise<void> {
    const step = stepsOf(err, 'Removing', digests.length);
    let lookedMs = -Infinity;
    for (const digest of digests) {
      if (Date.now() - lookedMs > LOOK_EVERY_MS) {
        lookedMs = Date.now();
        await refuseCompany(lab, 'collect');
        if ((await log.lastSequence()) !== end) {
          const message = 'Something wrote to the log during the collection, which has stopped.';
          throw new Refusal('wrong-state', message, 'Stop it, and collect again.');
        }
      }
      await vault.removeBlob(digest).catch((cause: unknown) => {
        if (isRefusal(cause, 'denied')) throw cause;
        const message = `The server did not remove a blob: ${explain(cause)}.`;
        const remedy = 'Collect again, as a NATS user who may purge REPLAB_BLOBS.';
        throw new Refusal('lab-unreachable', message, remedy, { cause });
      });
      step();
    }
  }
}

/**
 * Strikes from `uncited` every digest that an event spells, and every one that a blob so reached
 * spells or lists. It knows no format, so it holds for later ones. Gives the end of the log as read.
 */
async function mark(lab: Lab, uncited: Set<Digest>, err: Output): Promise<number> {
  const { vault, blobs } = lab.bus;
  const { events } = await vault.extents();
  const step = stepsOf(err, 'Looking for what is cited', events.count + uncited.size);
  const reached = new Set<Digest>();
  const unread: Digest[] = [];
  const stored = new Set(uncited);
  const scan = (bytes: Uint8Array) => {
    for (const digest of digestsIn(bytes)) {
      if (!stored.has(digest) || reached.has(digest)) continue;
      // A piece of a text would keep all of that text in memory.
      const own = Buffer.from(digest).toString();
      reached.add(own);
      unread.push(own);
    }
  };
  const keep = (digest: Digest) => {
    if (uncited.delete(digest)) step();
  };

  const heads = new Map<string, Link>();
  for await (const { name, bytes } of vault.events(events)) {
    const { number, digest } = unseal(bytes, name.slice(name.indexOf('.') + 1), heads.get(name));
    heads.set(name, { number, digest });
    scan(bytes);
    step();
  }
  await readHistories(lab);

  const read = async (digest: Digest) => {
    keep(digest);
    const item = await vault.blob(digest);
    const list = item?.kind === 'chunk-list' ? Buffer.from(item.bytes).toString('hex') : '';
    for (const chunk of list.match(/.{64}/g) ?? []) keep(chunk);
    // This checks the blob against its digest. A digest that it spells may lie across two chunks.
    let text = Buffer.alloc(0);
    for await (const chunk of blobs.stream(digest)) {
      text = Buffer.concat([text.subarray(-DIGEST_LENGTH), chunk]);
      scan(text);
    }
  };
  while (unread.length > 0) await pMap(unread.splice(0), read, AT_ONCE);
  err.passing('');
  return events.last;
}

/** Refuses a history that this release cannot fold. Half a copy has no state, but its events were scanned. */
async function readHistories({ bus, store, audits, benches }: Lab): Promise<void> {
  for (const name of await bus.log.names('replication')) {
    if (!(await store.isHalfCopied(name))) await store.load(name);
  }
  for (const histories of [audits, benches]) {
    for (const name of await histories.names()) await histories.load(name);
  }
}

/** Every 64 hexadecimal digits in a row, whatever stands around them. */
function* digestsIn(bytes: Uint8Array): Generator<string> {
  const text = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString('latin1');
  for (const [found] of text.matchAll(/(?<![\da-f])[\da-f]{64,}/gi)) {
    const run = found.toLowerCase();
    for (let at = 0; at + DIGEST_LENGTH <= run.length; at++)
      yield run.slice(at, at + DIGEST_LENGTH);
  }
}
