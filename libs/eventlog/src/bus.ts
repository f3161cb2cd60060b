import { jetstream, jetstreamManager } from '@nats-io/jetstream';
import { Kvm } from '@nats-io/kv';
import { explain, Refusal, type Blobs } from '@replab/contracts';
import { Activity } from './activity.ts';
import { BlobStore } from './blob-store.ts';
import { Durables } from './durables.ts';
import { dial, inboxIn, isOfCluster, loginIn, type BusOptions } from './connection.ts';
import { EventLog } from './event-log.ts';
import { FAILOVER_MS } from './failover.ts';
import { Keyring } from './keyring.ts';
import { Leases } from './leases.ts';
import { LiveStates } from './live-states.ts';
import { LiveTranscripts } from './live-transcripts.ts';
import { userOf } from './permissions.ts';
import { Questions } from './questions.ts';
import { WebhookStates } from './webhook-states.ts';
import { BUCKETS, despiteRace, ensureStreams, requireStreams } from './streams.ts';
import { mindingRoom } from './room.ts';
import { Upkeep } from './upkeep.ts';
import { Vault } from './vault.ts';

/** Everything that services share, over one NATS connection. */
export interface Bus {
  readonly log: EventLog;
  readonly keyring: Keyring;
  readonly blobs: Blobs;
  readonly leases: Leases;
  readonly liveStates: LiveStates;
  readonly liveTranscripts: LiveTranscripts;
  readonly activity: Activity;
  readonly questions: Questions;
  readonly durables: Durables;
  readonly webhookStates: WebhookStates;
  readonly upkeep: Upkeep;
  readonly vault: Vault;
  /** Resolves once the server has answered. */
  ping(): Promise<void>;
  /** Resolves when the connection has ended for good. */
  readonly closed: Promise<unknown>;
  close(): Promise<void>;
}

const REQUEST_TIMEOUT_MS = 15_000;

export async function connectBus(options: BusOptions): Promise<Bus> {
  const connection = await dial(options);
  const patience = { timeout: isOfCluster(connection) ? FAILOVER_MS : REQUEST_TIMEOUT_MS };
  try {
    const client = mindingRoom(jetstream(connection, patience), options.storeFolder);
    const manager = await despiteRace(() => jetstreamManager(connection, patience));
    const buckets = new Kvm(client);
    // An admin could make them here, but with one replica and no guard on the blobs.
    if (loginIn(options.url).user === userOf('admin')) await requireStreams(manager);
    const bucket = ({ name, options }: (typeof BUCKETS)[number]) =>
      despiteRace(() => buckets.create(name, { ...options }));
    const leases = await bucket(BUCKETS[0]);
    const states = await bucket(BUCKETS[1]);
    await ensureStreams(manager);
    const upkeep = new Upkeep(states, connection);
    const log = new EventLog(client, manager, upkeep.beforeAppend);
    return {
      log,
      keyring: new Keyring(log),
      blobs: new BlobStore(client, manager),
      leases: new Leases(leases, manager),
      liveStates: new LiveStates(states, client, manager),
      liveTranscripts: new LiveTranscripts(connection, client, manager),
      activity: new Activity(connection),
      durables: new Durables(connection, client, manager),
      webhookStates: new WebhookStates(states),
      questions: new Questions(connection, inboxIn(options.url)),
      upkeep,
      vault: new Vault(client, manager),
      ping: () => connection.flush(),
      closed: connection.closed(),
      close: () => connection.close(),
    };
  } catch (cause) {
    await connection.close();
    if (cause instanceof Refusal) throw cause;
    throw new Refusal(
      'lab-unreachable',
      `The NATS server cannot hold the lab's streams: ${explain(cause)}.`,
      'Start it with JetStream on (nats-server --jetstream), and check that its disk has room.',
      { cause },
    );
  }
}
