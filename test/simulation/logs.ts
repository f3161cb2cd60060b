import { createHash, generateKeyPairSync } from 'node:crypto';
import { JetStreamApiCodes, JetStreamApiError } from '@nats-io/jetstream';
import { EVENT_DATA, EVENT_TYPE_PREFIX, SIGNED_BY } from '@replab/contracts';
import { objectTo } from '@replab/replication';
import { ReplicationStore } from '@replab/replication-store';
import { EventLog } from '../../libs/eventlog/src/event-log.ts';
import { Keyring } from '../../libs/eventlog/src/keyring.ts';
import { seal } from '../../libs/eventlog/src/sealing.ts';
import { DIGEST } from '../support/facts.ts';
import { EPOCH_MS, NAME, NO_ANSWER } from './process.ts';

// Two logs under the same services. Each hands every event that it stores to `life.witness`.

const COMMIT = { tree: DIGEST, state: DIGEST, message: '', author: { name: '', email: '' } };
const SUBJECT = `replab.log.replication.${NAME}`;
const KEYS = Object.fromEntries(
  ['human', 'auditor'].map((role) => [role, generateKeyPairSync('ed25519').privateKey]),
);
const CONFLICT = new JetStreamApiError({
  code: 400,
  err_code: JetStreamApiCodes.StreamWrongLastSequence,
  description: 'wrong last sequence',
});

function withCommit({ type, data, changes }, tree = DIGEST) {
  const commits = type === 'session.interrupted' ? changes : 'commit' in EVENT_DATA[type].shape;
  return commits ? { ...data, commit: { ...COMMIT, tree } } : data;
}

/** Events as objects, folded once for everyone: no bytes, chain, signature or commit text. */
export async function plainLog(life, charter) {
  const add = (fact, actor, signedBy, nowMs = EPOCH_MS + life.world.now) => {
    const stamp = { number: life.events.length + 1, time: new Date(nowMs).toISOString() };
    return life.witness({ type: fact.type, data: withCommit(fact), ...stamp, actor, signedBy });
  };
  add({ type: 'replication.initialized', data: charter }, 'human:founder', 'human');
  const latest = () => life.state;
  const storeFor = (process) => ({
    find: () => process.ask(latest),
    async change(_name, { actor, signer }, decide) {
      while (true) {
        const state = await process.ask(latest);
        const fact = decide(state);
        if (!fact) return state;
        const objection = objectTo(state, fact);
        if (objection) throw objection;
        const signedBy = SIGNED_BY[fact.type] && signer;
        const after = await process.effect(
          () => life.state === state && add(fact, actor, signedBy, process.now()),
        );
        if (after) return after;
        life.world.reached.add('conflict');
      }
    },
  });
  return { signers: { human: 'human', auditor: 'auditor' }, storeFor, slipIn: add };
}

/** The product's store, reader, keyring and event log, over the few calls that they make of JetStream. */
export async function sealedLog(life, charter) {
  const subjects = new Map();
  const blobs = new Map();
  const signers = {};
  let sequence = 0;
  const after = (subject, seq) => (subjects.get(subject) ?? []).filter((one) => one.seq > seq);

  function store(subject, data, expected?) {
    const messages = after(subject, 0);
    if (expected !== undefined && expected !== (messages.at(-1)?.seq ?? 0)) return undefined;
    subjects.set(subject, [...messages, { seq: ++sequence, data }]);
    if (subject === SUBJECT) {
      const { type, signer, number, time, actor, data: said } = JSON.parse(data.toString());
      const signedBy = Object.keys(signers).find((role) => signers[role].id === signer);
      const name = type.slice(EVENT_TYPE_PREFIX.length);
      life.witness({ type: name, data: said, number, time, actor, signedBy });
    }
    return { seq: sequence };
  }

  function busFor(process) {
    const publish = async (subject, data, { expect }) => {
      const stored = await process.effect(() => store(subject, data, expect.lastSubjectSequence));
      // Only this log sends an event again, and it has few lives in which to get that wrong.
      if (stored && process.world?.mishap(0.1)) throw NO_ANSWER;
      if (stored) return stored;
      life.world.reached.add('conflict');
      throw CONFLICT;
    };
    const getMessage = (_stream, { last_by_subj, next_by_subj, seq }) =>
      process.ask(() =>
        last_by_subj ? subjects.get(last_by_subj)?.at(-1) : after(next_by_subj, seq - 1)[0],
      );
    const consume = ({ filter_subject, opt_start_seq }) =>
      process.ask(() => {
        const messages = after(filter_subject, opt_start_seq - 1).map((message, index) => ({
          ...message,
          info: { deliverySequence: index + 1 },
        }));
        return Object.assign(messages, { stop() {}, status: () => [] });
      });
    const consumers = {
      add: async (_stream, config) => config,
      getConsumerFromInfo: (config) => ({ consume: () => consume(config) }),
      delete: async () => undefined,
    };
    const put = (bytes) =>
      process.effect(() => {
        blobs.set(digestOf(bytes), bytes);
        return { digest: digestOf(bytes), size: bytes.length };
      });
    const log = new EventLog({ publish, consumers }, { streams: { getMessage }, consumers });
    const read = (digest) => process.ask(() => blobs.get(digest));
    return { log, keyring: new Keyring(log), blobs: { put, get: read } };
  }

  const atOnce = async (act) => act();
  const unharmed = { ask: atOnce, effect: atOnce, now: () => EPOCH_MS };
  const storeFor = (process) => new ReplicationStore(busFor(process), process.now);
  const { keyring } = busFor(unharmed);
  for (const role in KEYS) signers[role] = await keyring.enrol(role, 'human:founder', KEYS[role]);
  const founder = { actor: 'human:founder', signer: signers.human };
  await storeFor(unharmed).create(founder, charter, new Map());

  function slipIn(fact, actor, role) {
    const last = subjects.get(SUBJECT).at(-1).data;
    const draft = {
      ...{
        source: 'urn:replab:test',
        type: EVENT_TYPE_PREFIX + fact.type,
        schemaversion: 1,
        actor,
      },
      time: new Date(EPOCH_MS + life.world.now).toISOString(),
      data: withCommit(fact, life.state.tree),
    };
    const head = { number: life.events.length, digest: digestOf(last) };
    store(SUBJECT, seal(draft, NAME, head, signers[role]).bytes);
  }
  return { signers, storeFor, slipIn, replay: () => storeFor(unharmed).load(NAME) };
}

function digestOf(bytes) {
  return createHash('sha256').update(bytes).digest('hex');
}
