import type { JetStreamClient, JetStreamManager } from '@nats-io/jetstream';
import type { KV } from '@nats-io/kv';
import { ClusterOffer, isRefusal } from '@replab/contracts';
import pMap, { pMapSkip } from 'p-map';
import { z } from 'zod';
import { keysIn } from './bucket-keys.ts';
import type { Subscription } from './event-log.ts';
import { Feed } from './feed.ts';
import { isConflict, STATE_BUCKET } from './streams.ts';

/** A replication's state file as of event `number`. */
const LiveState = z.object({ number: z.number(), toml: z.string() });
export type LiveState = z.infer<typeof LiveState>;

/** Where a follower may take up the log: it has handled all up to `sequence`, but for `names`. */
export const Position = z.object({ sequence: z.number(), names: z.array(z.string()) });
export type Position = z.infer<typeof Position>;

const STREAM = `KV_${STATE_BUCKET}`;
const PREFIX = `$KV.${STATE_BUCKET}.`;
const STATE = 'state.';
const UNFINISHED = 'unfinished.';
const POSITION = 'position';
const AUDITS_POSITION = 'audits-position';
const CLUSTER = 'cluster';
const AT_ONCE = { concurrency: 128 };

/** The state projector's output, and what other services note. All of it can be deleted, and comes back. */
export class LiveStates {
  constructor(
    private readonly bucket: KV,
    private readonly client: JetStreamClient,
    private readonly manager: JetStreamManager,
  ) {}

  async get(name: string): Promise<LiveState | undefined> {
    const entry = await this.bucket.get(STATE + name);
    return entry?.operation === 'PUT' ? LiveState.parse(entry.json()) : undefined;
  }

  /** Stores a state unless a later one is there, as it may be when two projectors run. */
  async put(name: string, state: LiveState): Promise<void> {
    const value = JSON.stringify(state);
    while (true) {
      const entry = await this.bucket.get(STATE + name);
      if (entry?.operation === 'PUT') {
        if (entry.string() === value || LiveState.parse(entry.json()).number > state.number) return;
      }
      try {
        await this.bucket.put(STATE + name, value, { previousSeq: entry?.revision ?? 0 });
        return;
      } catch (error) {
        if (!isConflict(error)) throw error;
      }
    }
  }

  async watch(only: string | undefined, onChange: (name: string) => void): Promise<Subscription> {
    const { state } = await this.manager.streams.info(STREAM);
    const feed = await Feed.open(this.client, this.manager, {
      ...{ stream: STREAM, subject: PREFIX + STATE + (only ?? '*') },
      ...{ after: state.last_seq, headersOnly: true },
    });
    return feed.forEach(({ subject }) => onChange(subject.slice((PREFIX + STATE).length)));
  }

  async markUnfinished(name: string, unfinished: boolean): Promise<void> {
    const key = UNFINISHED + name;
    const entry = await this.bucket.get(key);
    if (unfinished && entry?.operation !== 'PUT') await this.bucket.put(key, '');
    if (unfinished || !entry) return;
    // Deleting leaves a marker, which every start of a service would have to read.
    await this.manager.streams
      .purge(STREAM, { filter: PREFIX + key })
      .catch(async (error: unknown) => {
        // A server's settings may be older than this need.
        if (!isRefusal(error, 'denied')) throw error;
        await this.bucket.delete(key);
      });
  }

  async names(): Promise<string[]> {
    return [
      ...new Set([...(await this.namesUnder(STATE)), ...(await this.namesUnder(UNFINISHED))]),
    ];
  }

  async forget(name: string): Promise<void> {
    await this.bucket.delete(STATE + name);
  }

  /** Has each service read the log from its start, when it next starts. */
  async forgetPositions(): Promise<void> {
    for (const key of [POSITION, AUDITS_POSITION]) await this.bucket.delete(key);
  }

  async saveClusterOffer(offer: ClusterOffer): Promise<void> {
    await this.bucket.put(CLUSTER, JSON.stringify(offer));
  }

  async clusterOffer(cluster: string): Promise<ClusterOffer | undefined> {
    const entry = await this.bucket.get(CLUSTER);
    const offer =
      entry?.operation === 'PUT' ? ClusterOffer.safeParse(entry.json()).data : undefined;
    return offer?.cluster === cluster ? offer : undefined;
  }

  async savePosition(position: Position): Promise<void> {
    await this.bucket.put(POSITION, JSON.stringify(position));
  }

  /** Where to start so as to meet every unfinished replication without reading the whole log. */
  async unfinished(): Promise<Position> {
    const { sequence, names } = await this.position(POSITION);
    return { sequence, names: [...names, ...(await this.namesUnder(UNFINISHED))] };
  }

  /** The same for audits. An auditor keeps it, and names those that have a run to come. */
  openAudits(): Promise<Position> {
    return this.position(AUDITS_POSITION);
  }

  async saveOpenAudits(position: Position): Promise<void> {
    await this.bucket.put(AUDITS_POSITION, JSON.stringify(position));
  }

  private async namesUnder(prefix: string): Promise<string[]> {
    const unlessDeleted = async (name: string) =>
      (await this.bucket.get(prefix + name))?.operation === 'PUT' ? name : pMapSkip;
    return pMap(await keysIn(this.manager, STATE_BUCKET, prefix), unlessDeleted, AT_ONCE);
  }

  private async position(key: string): Promise<Position> {
    const entry = await this.bucket.get(key);
    return entry?.operation === 'PUT' ? Position.parse(entry.json()) : { sequence: 0, names: [] };
  }
}
