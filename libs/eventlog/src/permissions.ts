import {
  BLOB_PREFIX,
  BUCKETS,
  LIVE_PREFIX,
  LIVE_STREAM,
  LOG_PREFIX,
  LOG_STREAM,
  STATE_BUCKET,
  STREAM_NAMES,
} from './streams.ts';

/** A NATS user of a deployed lab. Whatever is not allowed is refused. */
export interface Grant {
  readonly role: string;
  readonly user: string;
  readonly publish: { readonly allow: readonly string[]; readonly deny: readonly string[] };
  readonly subscribe: { readonly allow: readonly string[] };
}

/** The names whose durable consumers are kept for their owners. A wildcard cannot match part of a name. */
export interface Reserved {
  readonly subscribers: readonly string[];
  readonly webhooks: readonly string[];
}

export const userOf = (role: string) => `replab-${role}`;
/** It lies under `_INBOX`, which is what a server that was set up by hand allows. */
export const inboxOf = (user: string) => `_INBOX.${user}`;

const API = '$JS.API';
const histories = (...kinds: string[]) => kinds.map((kind) => `${LOG_PREFIX}.${kind}.*`);

/** A reader makes consumers, with names of its own choosing. */
const READ = [
  `${API}.INFO`,
  '$JS.FC.>',
  ...STREAM_NAMES.flatMap((stream) => [
    `${API}.STREAM.INFO.${stream}`,
    `${API}.STREAM.MSG.GET.${stream}`,
    `${API}.CONSUMER.CREATE.${stream}.>`,
    ...['INFO', 'MSG.NEXT', 'DELETE'].map((verb) => `${API}.CONSUMER.${verb}.${stream}.*`),
  ]),
  `${API}.CONSUMER.LIST.${LOG_STREAM}`,
  `${API}.CONSUMER.NAMES.${LOG_STREAM}`,
];
const FOLLOW = ['$JS.ACK.>', `${API}.CONSUMER.DURABLE.CREATE.${LOG_STREAM}.*`];
const NOTE = [
  ...BUCKETS.map(({ name }) => `$KV.${name}.>`),
  // It loses nothing that writing to each key could not.
  `${API}.STREAM.PURGE.KV_${STATE_BUCKET}`,
];
const TALK = ['replab.activity.*', 'replab.notice.*'];
const WORK = [...NOTE, ...TALK, `${BLOB_PREFIX}.*`, ...histories('replication')];
const RUN = [...histories('bench'), `${LIVE_PREFIX}.>`, `${API}.STREAM.PURGE.${LIVE_STREAM}`];
const CATALOG = 'replab.catalog';
/** Not `allow_responses`: with that, whoever can both ask and answer can publish anywhere. */
const KEEP_CATALOG = [CATALOG, `${inboxOf('*')}.catalog.*`];
const DECIDE = [
  ...[...WORK, ...KEEP_CATALOG],
  ...histories('audit', 'copy', 'lessons', 'listing', 'discussion'),
];

const WRITES: Record<string, readonly string[]> = {
  // A command stands in for a service that is missing.
  approver: [...DECIDE, ...RUN, ...FOLLOW],
  web: DECIDE,
  'checkpoint-gate': WORK,
  'session-runner': [...WORK, ...RUN],
  'slurm-watcher': WORK,
  auditor: [...WORK, ...histories('audit'), `${LOG_PREFIX}.keyring.auditor`],
  'git-archivist': [...WORK, ...histories('discussion')],
  'state-projector': [...NOTE, ...KEEP_CATALOG],
  notifier: [...NOTE, ...FOLLOW],
  subscriber: FOLLOW,
};

export function grantsFor({ subscribers, webhooks }: Reserved): Grant[] {
  const named = subscribers.map((name) => `subscriber-${name}`);
  const kept = [
    ...named.map((durable) => ({ durable, owner: durable })),
    ...webhooks.map((name) => ({ durable: `webhook-${name}`, owner: 'notifier' })),
  ];
  const roles = [...Object.entries(WRITES), ...named.map((role) => [role, FOLLOW] as const)];
  const all = { allow: ['>'] };
  return [
    { role: 'admin', user: userOf('admin'), publish: { ...all, deny: [] }, subscribe: all },
    ...roles.map(([role, writes]) => ({
      role,
      user: userOf(role),
      publish: {
        allow: [...READ, ...writes],
        deny: kept.flatMap(({ durable, owner }) => (owner === role ? [] : touching(durable))),
      },
      subscribe: {
        allow: [
          `${inboxOf(userOf(role))}.>`,
          ...TALK,
          ...(writes.includes(CATALOG) ? [CATALOG] : []),
        ],
      },
    })),
  ];
}

function touching(durable: string): string[] {
  const consumer = `${LOG_STREAM}.${durable}`;
  return [
    ...['CREATE', 'DURABLE.CREATE', 'MSG.NEXT', 'DELETE'].map(
      (verb) => `${API}.CONSUMER.${verb}.${consumer}`,
    ),
    `${API}.CONSUMER.CREATE.${consumer}.>`,
    // An acknowledgement's subject has two forms.
    `$JS.ACK.${consumer}.>`,
    `$JS.ACK.*.*.${consumer}.>`,
  ];
}
