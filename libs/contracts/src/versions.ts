import { z } from 'zod';
import type { Claim } from './claims.ts';
import type { EventData, EventType } from './events.ts';

// Every change to a stored format, for every kind of history. A type that is not here has version 1 alone.

/** A later version of a type, and whether some data needs it. */
type Later<Data> = readonly [version: number, isNeededBy: (data: Data) => unknown];

const WIDER_CLAIMS: Later<{ readonly claims?: readonly Claim[] | undefined }> = [
  3,
  ({ claims }) =>
    claims?.some(({ order, control, evidence }) => order ?? control ?? evidence !== 'rerun'),
];
const ADOPTION: Later<Pick<EventData<'session.finished'>, 'jobs'>> = [
  2,
  ({ jobs }) => jobs?.some(({ adopt }) => adopt),
];

/** Writers and readers both go by this, so a release cannot write what it would refuse to read. */
const LATER_VERSIONS: Partial<Record<string, readonly Later<never>[]>> = {
  'replication.initialized': [
    [
      2,
      (data) => data.agent.driver === 'codex' || (data.roles ?? data.secrets ?? data.cluster_data),
    ],
    [3, ({ needs }) => needs],
  ],
  'session.interrupted': [[2, ({ cause, kept }) => cause === 'outage' || kept]],
  'session.finished': [ADOPTION, WIDER_CLAIMS],
  'jobs.scheduled': [ADOPTION],
  'checkpoint.approved': [WIDER_CLAIMS],
  // A reader that passed over `outside` would take a stranger's words for the human's.
  'comment.added': [[4, ({ outside }) => outside]],
} satisfies { [Type in EventType]?: readonly Later<EventData<Type>>[] };

interface Upgrade {
  readonly type: string;
  /** It is applied to events of this version and below. */
  readonly through: number;
  /** Data that it cannot make sense of it leaves alone, for the type's schema to refuse. */
  readonly apply: (data: unknown) => unknown;
}

const WithBounds = z.looseObject({ bounds: z.looseObject({}) });

/** Oldest first. Old histories fold by what these fill in, so none may ever be changed. */
const UPGRADES: readonly Upgrade[] = [
  {
    type: 'replication.initialized',
    through: 2,
    apply: (stored) => {
      const { data } = WithBounds.safeParse(stored);
      return data ? { ...data, bounds: { outages: 100, ...data.bounds } } : stored;
    },
  },
];

/** The newest version of a type that this release writes, and so the newest that it reads. */
export function newestVersionOf(type: string): number {
  return laterVersionsOf(type).reduce((newest, [version]) => Math.max(newest, version), 1);
}

/** The newest version of any type. */
export const SCHEMA_VERSION = Math.max(...Object.keys(LATER_VERSIONS).map(newestVersionOf));

/** An event is written at the lowest version whose readers would understand all of it. */
export function schemaVersionOf({
  type,
  data,
}: {
  readonly type: string;
  readonly data: unknown;
}): number {
  const needed = laterVersionsOf(type).filter(([, isNeededBy]) => isNeededBy(data as never));
  return Math.max(1, ...needed.map(([version]) => version));
}

/** Stored data in the form that its type's schema has today. */
export function upgrade(type: string, version: number, stored: unknown): unknown {
  return UPGRADES.filter((step) => step.type === type && version <= step.through).reduce(
    (data, { apply }) => apply(data),
    stored,
  );
}

function laterVersionsOf(type: string): readonly Later<never>[] {
  return (Object.hasOwn(LATER_VERSIONS, type) ? LATER_VERSIONS[type] : undefined) ?? [];
}
