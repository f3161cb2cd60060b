import { formatBytes, isRefusal, type Digest, type ReplicationEvent } from '@replab/contracts';
import {
  describeBlob,
  isIncidental,
  isStructural,
  pathsOf,
  takeInventory,
  type Inventory,
  type Use,
} from '@replab/replication-store/contents';
import { getTree, MAX_FILE_BYTES, measure } from '@replab/workspace';
import { pMapIterable } from 'p-map';
import { Difference } from './difference.ts';
import { PLACES } from './format.ts';
import type { Export } from './open-export.ts';
import { pastLimit } from './zip-reader.ts';

type Uses = readonly [Use, ...Use[]];

/** Hashes every blob that the events cite. One may be absent only if the manifest says so, and may. */
export async function checkBlobs(
  opened: Export,
  events: readonly ReplicationEvent[],
): Promise<Inventory> {
  const { manifest, blobs, zip } = opened;
  const [withheld, lost] = [new Set(manifest.withheld), new Set(manifest.lost)];
  const inventory = await takeInventory(events, async (digest, use) => {
    if (withheld.has(digest) || lost.has(digest)) return undefined;
    return getTree(blobs, digest).catch(async (error: unknown) => {
      if (!isRefusal(error, 'damaged-log')) throw error;
      throw differs(
        digest,
        [use],
        (await flawIn(opened, digest, [use])) ?? 'is not a list of files',
      );
    });
  });

  const flawOf = async (digest: Digest, uses: Uses) => {
    if (!withheld.has(digest) && !lost.has(digest)) return flawIn(opened, digest, uses);
    if (zip.sizeOf(PLACES.blob(digest)) !== undefined) return 'is there, yet is listed as absent';
    if (lost.has(digest) && !uses.every(isIncidental)) return 'is missing, and is listed as lost';
    if (withheld.has(digest) && !manifest.public) {
      return 'is missing, and is listed as withheld, though this export is not a public one';
    }
    return withheld.has(digest) && uses.some(isStructural)
      ? 'is listed as withheld, which it may never be'
      : undefined;
  };
  const check = async ([digest, uses]: [Digest, Uses]) => {
    const flaw = await flawOf(digest, uses);
    return flaw === undefined ? undefined : differs(digest, uses, flaw);
  };
  for await (const difference of pMapIterable(inventory, check, { concurrency: 8 })) {
    if (difference) throw difference;
  }
  const digest = [...withheld, ...lost].find((listed) => !inventory.has(listed));
  if (digest === undefined) return inventory;
  const message = `The manifest lists blob ${digest} as absent, but the history does not cite it.`;
  throw new Difference({ kind: 'manifest', digest }, message);
}

async function flawIn({ zip }: Export, digest: Digest, uses: Uses): Promise<string | undefined> {
  const size = zip.sizeOf(PLACES.blob(digest));
  if (size === undefined) return 'is missing';
  const stated = uses.find(({ file }) => file && file.size !== size)?.file?.size;
  if (stated !== undefined) return `was changed: its size is ${size}, and not ${stated}`;
  if (size > MAX_FILE_BYTES) throw pastLimit(`Blob ${digest}`, formatBytes(MAX_FILE_BYTES));
  try {
    const found = await measure(zip.stream(PLACES.blob(digest)));
    return found.digest === digest ? undefined : 'was changed: its bytes have another digest';
  } catch (error) {
    if (error instanceof Difference) return 'is damaged, and cannot be unpacked';
    throw error;
  }
}

function differs(digest: Digest, uses: Uses, flaw: string): Difference {
  const place = { kind: 'blob', digest, path: pathsOf(uses)[0], event: uses[0].event } as const;
  return new Difference(place, `Blob ${digest} (${describeBlob(uses)}) ${flaw}.`);
}
