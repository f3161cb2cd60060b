import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, readdir, readFile, rm, stat, utimes } from 'node:fs/promises';
import { join } from 'node:path';
import { SharedWork, type Waiter } from '@replab/host';
import { removeFolder, writeAtomically } from '@replab/workspace';
import type { Workplace } from '../workplace.ts';
import { heldEntries, hold } from './holds.ts';

/** Written last, so an entry without it is unfinished. Its time is that of the last use. */
const RECORD = 'record.json';

/** One kind of thing in the cache. Its entries are folders named KEY-TIME-RANDOM, which never change. */
export interface Shelf {
  readonly name: string;
  /** From when it was made. */
  readonly maxAgeMs: number;
  /** Past this in all, the least recently used go. */
  readonly maxBytes: number;
}

export interface Kept<Value> {
  readonly folder: string;
  readonly value: Value;
  readonly bytes: number;
}

export interface Order<Value> {
  /** In hexadecimal. */
  readonly key: string;
  /** Tells apart ways of making the same thing, where one may fail and another not. */
  readonly way?: string;
  readonly fresh: boolean;
  readonly make: (folder: string, all: Waiter) => Promise<{ value: Value; bytes: number }>;
}

const underWay = new Map<string, { entry: string; work: SharedWork<Kept<unknown>> }>();

/** Finds or makes an entry, which then stays for as long as the audit's own folder does. */
export async function obtain<Value>(
  place: Workplace,
  shelf: Shelf,
  order: Order<Value>,
): Promise<Kept<Value>> {
  place.signal.throwIfAborted();
  const root = join(place.cache, shelf.name);
  for (const entry of order.fresh ? [] : await entriesIn(root)) {
    if (!entry.startsWith(`${order.key}-`) || isStale(entry, shelf)) continue;
    if (!existsSync(join(root, entry, RECORD))) continue;
    // The hold comes before the reading; `evict` does the same two things the other way round.
    await hold(root, entry, place.folder);
    const kept = await read<Value>(join(root, entry));
    if (!kept) continue;
    await utimes(join(kept.folder, RECORD), new Date(), new Date()).catch(() => undefined);
    return kept;
  }

  const id = [root, order.key, order.way].join('\n');
  let shared = underWay.get(id);
  if (!shared?.work.isOpen) {
    const entry = `${order.key}-${Date.now()}-${randomUUID().slice(0, 8)}`;
    const work = new SharedWork((all) => add(root, entry, shelf, order, place, all));
    underWay.set(id, (shared = { entry, work }));
  }
  const { entry, work } = shared;
  try {
    const [kept] = await Promise.all([work.waitFor(place), hold(root, entry, place.folder)]);
    return kept as Kept<Value>;
  } finally {
    if (!work.isOpen && underWay.get(id) === shared) underWay.delete(id);
  }
}

async function add<Value>(
  root: string,
  entry: string,
  shelf: Shelf,
  { make }: Order<Value>,
  first: Workplace,
  all: Waiter,
): Promise<Kept<Value>> {
  const folder = join(root, entry);
  await hold(root, entry, first.folder);
  await mkdir(folder);
  try {
    await prune(root, shelf);
    const made = await make(folder, all);
    await writeAtomically(join(folder, RECORD), JSON.stringify(made));
    await prune(root, shelf);
    return { ...made, folder };
  } catch (error) {
    await removeFolder(folder);
    throw error;
  }
}

/** Removes what is unfinished, stale, replaced or past the size, unless an audit is using it. */
async function prune(root: string, shelf: Shelf): Promise<void> {
  const keys = new Set<string | undefined>();
  const good = [];
  const unwanted = [];
  for (const entry of await entriesIn(root)) {
    const [key] = entry.split('-');
    const kept = await read(join(root, entry));
    const used = await stat(join(root, entry, RECORD)).catch(() => undefined);
    if (kept && used && !keys.has(key) && !isStale(entry, shelf)) {
      keys.add(key);
      good.push({ entry, bytes: kept.bytes, usedAt: used.mtimeMs });
    } else unwanted.push({ entry, isFinished: kept !== undefined });
  }
  let total = 0;
  for (const { entry, bytes } of good.sort((a, b) => b.usedAt - a.usedAt)) {
    if ((total += bytes) > shelf.maxBytes) unwanted.push({ entry, isFinished: true });
  }

  const held = await heldEntries(root);
  for (const { entry, isFinished } of unwanted) {
    // One that was unfinished a moment ago may have been finished since.
    if (held.has(entry) || (!isFinished && (await read(join(root, entry))))) continue;
    // Another process may be removing it too, and what is left is found next time.
    await evict(root, entry).catch(() => undefined);
  }
}

async function evict(root: string, entry: string): Promise<void> {
  await rm(join(root, entry, RECORD), { force: true });
  if (!(await heldEntries(root)).has(entry)) await removeFolder(join(root, entry));
}

/** Of those with one key, the newest is first. */
async function entriesIn(root: string): Promise<string[]> {
  const names = await readdir(root).catch(() => []);
  return names
    .filter((name) => /^[\da-f]+-\d+-/.test(name))
    .sort()
    .reverse();
}

function isStale(entry: string, { maxAgeMs }: Shelf): boolean {
  return Date.now() - Number(entry.split('-')[1]) > maxAgeMs;
}

async function read<Value>(folder: string): Promise<Kept<Value> | undefined> {
  try {
    return { ...(JSON.parse(await readFile(join(folder, RECORD), 'utf8')) as Kept<Value>), folder };
  } catch {
    return undefined;
  }
}
