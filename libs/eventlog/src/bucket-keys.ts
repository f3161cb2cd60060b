import type { JetStreamManager } from '@nats-io/jetstream';

/**
 * A bucket's keys that begin with `prefix`, less that prefix, with deleted ones among them. A bucket's
 * own `keys()` can miss one that is written again meanwhile, or wait half a minute for it.
 */
export async function keysIn(manager: JetStreamManager, bucket: string, prefix = '') {
  const start = `$KV.${bucket}.${prefix}`;
  const { state } = await manager.streams.info(`KV_${bucket}`, { subjects_filter: `${start}>` });
  return Object.keys(state.subjects ?? {}).map((subject) => subject.slice(start.length));
}
