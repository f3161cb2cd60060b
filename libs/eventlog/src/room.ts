import { statfsSync } from 'node:fs';
import { JetStreamApiError, type JetStreamClient } from '@nats-io/jetstream';
import { TimeoutError } from '@nats-io/transport-node';
import { formatBytes, Refusal } from '@replab/contracts';

/** Events and blobs stop first, so that leases and `replab collect` still have room. */
const RESERVE_BYTES = { streams: 16 * 1024 * 1024, buckets: 1024 * 1024 };
const OUT_OF_ROOM = /insufficient (storage )?resources|resource limits|no space left|disk quota/i;

/**
 * A client whose writes refuse clearly when the server has no room. A server that meets the end of
 * its disk hangs or turns JetStream off, so one whose store is in a folder here is never taken there.
 */
export function mindingRoom(client: JetStreamClient, storeFolder?: string): JetStreamClient {
  const publish: JetStreamClient['publish'] = async (subject, ...rest) => {
    const reserve = RESERVE_BYTES[subject.startsWith('$KV.') ? 'buckets' : 'streams'];
    // Nothing is awaited before the sending, so that writes keep the order of their calls.
    const full = storeFolder === undefined ? undefined : fullDisk(storeFolder, reserve);
    if (full) throw full;
    return client.publish(subject, ...rest).catch((cause: unknown) => {
      if (!(cause instanceof JetStreamApiError && OUT_OF_ROOM.test(cause.message))) throw cause;
      throw new Refusal(
        'machine-lacks',
        `The lab's NATS server has no room (${cause.message}).`,
        'Free some on its disk or raise its max_file_store, restart it, and try again. Nothing is lost.',
        { cause },
      );
    });
  };
  return Object.assign(Object.create(client) as JetStreamClient, { publish });
}

/** The refusal to give, if the disk of a folder has less than that much free. */
export function fullDisk(folder: string, neededBytes = RESERVE_BYTES.buckets): Refusal | undefined {
  const disk = diskOf(folder);
  // Some file systems give no sizes.
  if (!disk || disk.blocks === 0 || disk.bavail * disk.bsize >= neededBytes) return undefined;
  return new Refusal(
    'machine-lacks',
    `The disk of ${folder} is full: it has ${formatBytes(disk.bavail * disk.bsize)} free.`,
    `Free some room there, well over ${formatBytes(RESERVE_BYTES.streams)}, and try again. Nothing is lost.`,
  );
}

function diskOf(folder: string) {
  try {
    return statfsSync(folder);
  } catch {
    return undefined;
  }
}

/** The refusal for a server that has stopped storing, which is how one takes a full disk. */
export function silentServer(cause: unknown): Refusal | undefined {
  const isOff = cause instanceof Error && cause.name === 'JetStreamNotEnabled';
  if (!isOff && !(cause instanceof TimeoutError)) return undefined;
  return new Refusal(
    'lab-unreachable',
    "The lab's NATS server does not answer.",
    'Check that it runs and that its disk has room, and try again. One whose disk ran full must be restarted.',
    { cause },
  );
}
