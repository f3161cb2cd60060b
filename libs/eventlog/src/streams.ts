import {
  JetStreamApiCodes,
  JetStreamApiError,
  StorageType,
  type JetStreamManager,
} from '@nats-io/jetstream';
import { nanos, TimeoutError } from '@nats-io/transport-node';
import { Refusal } from '@replab/contracts';
import { LEASE_BUCKET, LEASE_TTL_MS } from './leases.ts';

export const LOG_STREAM = 'REPLAB_LOG';
export const LOG_PREFIX = 'replab.log';
export const BLOB_STREAM = 'REPLAB_BLOBS';
export const BLOB_PREFIX = 'replab.blob';
export const LIVE_STREAM = 'REPLAB_LIVE';
export const LIVE_PREFIX = 'replab.live';
export const STATE_BUCKET = 'replab-state';

/** Direct gets are off, since a replica that is behind may answer one. */
export const BUCKETS = [
  { name: LEASE_BUCKET, options: { ttl: LEASE_TTL_MS, allow_direct: false } },
  { name: STATE_BUCKET, options: { allow_direct: false } },
] as const;
export const STREAM_NAMES = [
  LOG_STREAM,
  BLOB_STREAM,
  LIVE_STREAM,
  ...BUCKETS.map(({ name }) => `KV_${name}`),
];

const LIVE_MS = 24 * 3_600_000;
const SUBJECTS_OVERLAP = 10065;
const STORE_FAILED = 10077;

/** The first two hold the whole truth. A stream that exists is left as its operator set it. */
export async function ensureStreams(manager: JetStreamManager, replicas = 1): Promise<void> {
  const wanted = [
    { name: LOG_STREAM, subjects: [`${LOG_PREFIX}.>`], deny_purge: true },
    // Purging stays possible here, because it is the only way to collect blobs that nothing cites.
    { name: BLOB_STREAM, subjects: [`${BLOB_PREFIX}.*`], deny_purge: false },
    { name: LIVE_STREAM, subjects: [`${LIVE_PREFIX}.>`], max_age: nanos(LIVE_MS) },
  ];
  for (const stream of wanted) {
    await despiteRace(async () => {
      try {
        await manager.streams.info(stream.name);
      } catch (error) {
        if (!hasApiCode(error, JetStreamApiCodes.StreamNotFound)) throw error;
        await manager.streams.add({
          ...stream,
          storage: StorageType.File,
          deny_delete: true,
          num_replicas: replicas,
        });
      }
    });
  }
}

export async function requireStreams(manager: JetStreamManager): Promise<void> {
  const present = await manager.streams.names().next();
  if (!STREAM_NAMES.every((name) => present.includes(name))) throw noStreams();
}

export function noStreams(): Refusal {
  return new Refusal(
    'no-streams',
    "The NATS server does not have the lab's streams yet.",
    'Run `replab deploy streams` with the variables of admin.env.',
  );
}

/**
 * Tries a step of the set-up twice. When several processes set up a new 2.9 server at once, it may
 * tell one that its stream overlaps another's, or leave a request unanswered.
 */
export async function despiteRace<Value>(step: () => Promise<Value>): Promise<Value> {
  try {
    return await step();
  } catch (error) {
    if (!hasApiCode(error, SUBJECTS_OVERLAP) && !(error instanceof TimeoutError)) throw error;
    return step();
  }
}

/** Whether a guarded write lost to another. */
export function isConflict(error: unknown): boolean {
  return (
    hasApiCode(error, JetStreamApiCodes.StreamWrongLastSequence) ||
    hasApiCode(error, JetStreamApiCodes.StreamWrongLastSequenceUnknown) ||
    (hasApiCode(error, STORE_FAILED) && String(error).includes('maximum messages per subject'))
  );
}

function hasApiCode(error: unknown, code: number): boolean {
  return error instanceof JetStreamApiError && error.code === code;
}
