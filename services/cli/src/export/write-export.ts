import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import {
  encodeText,
  formatBytes,
  isRefusal,
  oneLine,
  Refusal,
  SIGNED_BY,
  type Blobs,
  type Digest,
} from '@replab/contracts';
import { parseEnvelope } from '@replab/eventlog';
import { gitBlobId } from '@replab/git-archivist';
import type { Lab } from '@replab/host';
import type { Replication } from '@replab/replication';
import { Reader } from '@replab/replication-store';
import {
  chooseWithheld,
  controlTraces,
  gitKey,
  isIncidental,
  takeInventory,
  type Choices,
  type Inventory,
  type Use,
} from '@replab/replication-store/contents';
import { digestOf, getTree, measure } from '@replab/workspace';
import { checkChain } from './chain.ts';
import { showEvidence } from './check-verdicts.ts';
import { copiesOf, readme, roCrate } from './descriptions.ts';
import type { Difference } from './difference.ts';
import { fold, type Folded } from './fold.ts';
import { FORMAT_NAME, FORMAT_VERSION, LIMITS, PLACES, type Manifest } from './format.ts';
import type { StoredHistory } from './open-export.ts';
import { findQuotations, type Quotation } from './quotations.ts';
import { withScratchRepository } from './scratch-repository.ts';
import { readSignatures } from './signatures.ts';
import { pastLimit, tooManyFiles } from './zip-reader.ts';
import { itemOf, writeZip, type ZipItem } from './zip-writer.ts';

export interface WriteOptions {
  /** With these, the export is a public one. */
  readonly choices?: Choices | undefined;
  /** Where git is found. */
  readonly env: NodeJS.ProcessEnv;
}

export interface Written {
  readonly state: Replication;
  readonly manifest: Manifest;
  readonly inventory: Inventory;
  readonly quotations: readonly Quotation[];
  /** A signature in the log that does not hold, at which `verify` will stop. */
  readonly flaw: Difference | undefined;
}

/** A replication as the lab stores it at this moment. */
export async function storedIn({ bus }: Pick<Lab, 'bus'>, name: string): Promise<StoredHistory> {
  const reader = new Reader(bus, name);
  const entries = await reader.advance();
  const events = entries.map(({ stored }) => stored.bytes);
  const revoked = entries.flatMap(({ event, stored }) =>
    SIGNED_BY[event.type] && stored.envelope.signer && !event.signedBy ? event.number : [],
  );
  const keys = new Map<Digest, Uint8Array>();
  for (const id of new Set(events.flatMap((bytes) => parseEnvelope(bytes)?.signer ?? []))) {
    const enrolment = await bus.keyring.enrolmentOf(id, reader.foreignKeys);
    if (enrolment) keys.set(id, enrolment);
  }
  return { events, keys, revoked, blobs: bus.blobs };
}

/** Writes the zip, whole or not at all. */
export async function writeExport(
  { events, keys, revoked, blobs }: StoredHistory,
  file: string,
  { choices, env }: WriteOptions,
): Promise<Written> {
  const head = digestOf(events.at(-1) ?? new Uint8Array());
  const sealed = checkChain(events, head);
  const signatures = readSignatures(sealed, keys, revoked);
  const folded = await fold(sealed, signatures);
  const { state } = folded;
  const inventory = await takeInventory(folded.counted, (digest, use) =>
    unlessLost([use], getTree(blobs, digest)),
  );
  const withheld = choices ? await withhold(blobs, folded, inventory, choices) : new Set<Digest>();
  const quotations = await findQuotations(blobs, folded, inventory, withheld);
  const { items, lost } = await blobItems(blobs, inventory, withheld);
  const copies = copiesOf(await getTree(blobs, state.tree), [...withheld]);

  return withScratchRepository(env, async (repository) => {
    const ids = await repository.rebuild(blobs, state.commits);
    const facts = {
      format: FORMAT_NAME as typeof FORMAT_NAME,
      version: signatures.revoked.length > 0 ? FORMAT_VERSION : 1,
      name: state.name,
      events: events.length,
      head,
      public: choices !== undefined,
      commits: state.commits.map(({ number }, index) => ({ event: number, id: ids[index] ?? '' })),
      withheld: [...withheld],
      lost,
      ...(signatures.revoked.length > 0 && { revoked: signatures.revoked }),
      git_ids: await gitIds(blobs, state, withheld),
    };
    const described = { state, manifest: facts, copies };
    const [words, crate] = [readme(described), roCrate(described)];
    const manifest = { ...facts, readme: digestOf(words), crate: digestOf(crate) };
    const all: ZipItem[] = [
      // It goes first, so that a file which was cut short is still known for an export.
      itemOf(PLACES.manifest, encodeText(`${JSON.stringify(manifest, null, 2)}\n`)),
      itemOf(PLACES.readme, words),
      itemOf(PLACES.crate, crate),
      ...[...copies].map(([name, { digest, size }]) => blobItem(blobs, name, digest, size)),
      ...(choices ? [] : [await fileItem(PLACES.bundle, await repository.bundle())]),
      ...events.map((bytes, index) => itemOf(PLACES.event(index + 1), bytes)),
      ...[...keys]
        .filter(([id]) => sealed.some(({ envelope }) => envelope.signer === id))
        .map(([id, bytes]) => itemOf(PLACES.key(id), bytes)),
      ...items,
    ];
    checkLimits(all, events);
    await writeZip(file, all, new Date(state.updatedAt));
    return { state, manifest, inventory, quotations, flaw: signatures.flaw };
  });
}

async function withhold(blobs: Blobs, folded: Folded, inventory: Inventory, choices: Choices) {
  const withheld = chooseWithheld(inventory, choices, controlTraces(folded));
  await showEvidence(blobs, folded, (path, digest) => {
    if (!withheld.has(digest)) return;
    const cause = oneLine(withheld.get(digest) ?? path);
    const twin = cause === path ? '' : `, since it has the same bytes as ${cause}`;
    throw new Refusal(
      'bad-usage',
      `${oneLine(path)} would be withheld${twin}. Nobody could check the verdicts without it.`,
      `If it may be seen, name ${cause} with --publish, and not with --withhold.`,
    );
  });
  return new Set(withheld.keys());
}

async function blobItems(blobs: Blobs, inventory: Inventory, withheld: ReadonlySet<Digest>) {
  const items: ZipItem[] = [];
  const lost: Digest[] = [];
  for (const [digest, uses] of inventory) {
    if (withheld.has(digest)) continue;
    const stated = uses.find((use) => use.file && !isIncidental(use))?.file;
    const { size } = stated ?? (await unlessLost(uses, measure(blobs.stream(digest)))) ?? {};
    if (size === undefined) lost.push(digest);
    else items.push(blobItem(blobs, PLACES.blob(digest), digest, size));
  }
  return { items, lost };
}

function unlessLost<Value>(uses: readonly Use[], reading: Promise<Value>) {
  return reading.catch((error: unknown) => {
    if (isRefusal(error, 'damaged-log') && uses.every(isIncidental)) return undefined;
    throw error;
  });
}

async function gitIds(blobs: Blobs, { commits }: Replication, withheld: ReadonlySet<Digest>) {
  const ids: Manifest['git_ids'] = {};
  for (const tree of new Set(withheld.size > 0 ? commits.map((commit) => commit.tree) : [])) {
    for (const entry of (await getTree(blobs, tree)).values()) {
      if (entry.pointer || !withheld.has(entry.digest)) continue;
      ids[gitKey(entry)] ??= await gitBlobId(blobs, entry);
    }
  }
  return ids;
}

function blobItem(blobs: Blobs, name: string, digest: Digest, size: number): ZipItem {
  return { name, size, content: () => blobs.stream(digest) };
}

async function fileItem(name: string, file: string): Promise<ZipItem> {
  return { name, size: (await stat(file)).size, content: () => createReadStream(file) };
}

/** What could not be read back is not written. */
function checkLimits(items: readonly ZipItem[], events: readonly Uint8Array[]): void {
  if (items.length > LIMITS.entries) throw tooManyFiles('The export');
  if (items.reduce((sum, { size }) => sum + size, 0) > LIMITS.bytes) {
    throw pastLimit('The export', formatBytes(LIMITS.bytes));
  }
  if (events.reduce((sum, { length }) => sum + length, 0) > LIMITS.historyBytes) {
    throw pastLimit('The history', formatBytes(LIMITS.historyBytes));
  }
}
