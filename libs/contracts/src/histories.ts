import type { z } from 'zod';
import { AUDIT_EVENT_DATA } from './audit/events.ts';
import { BENCH_EVENT_DATA } from './bench.ts';
import { CopyBegun } from './copies.ts';
import { DISCUSSION_EVENT_DATA } from './discussions.ts';
import { KeyEnrolled, KeyRevoked, type KeyRole } from './envelope.ts';
import { EVENT_DATA, EVENT_TYPE_PREFIX, SIGNED_BY } from './events.ts';
import type { FactOf } from './fact-of.ts';
import { LESSON_EVENT_DATA } from './lessons.ts';
import { LISTING_EVENT_DATA } from './listings.ts';
import { Refusal } from './refusal.ts';
import { nearest, oneLine } from './text.ts';

export interface HistoryContract {
  /** The `data` of each type, without `replab.`. */
  readonly data: Readonly<Record<string, z.ZodType>>;
  /** The types that count only when signed, and by whom. */
  readonly signedBy: Readonly<Partial<Record<string, KeyRole>>>;
}

/** Every kind of history. The log takes no other, and subscribers' types and schemas come from here. */
export const HISTORIES = {
  replication: { data: EVENT_DATA, signedBy: SIGNED_BY },
  audit: { data: AUDIT_EVENT_DATA, signedBy: { 'audit.finished': 'auditor' } },
  bench: { data: BENCH_EVENT_DATA, signedBy: {} },
  keyring: { data: { 'key.enrolled': KeyEnrolled, 'key.revoked': KeyRevoked }, signedBy: {} },
  copy: { data: { 'copy.begun': CopyBegun }, signedBy: { 'copy.begun': 'human' } },
  lessons: {
    data: LESSON_EVENT_DATA,
    signedBy: { 'lesson.accepted': 'human', 'lesson.rejected': 'human', 'lesson.retired': 'human' },
  },
  listing: {
    data: LISTING_EVENT_DATA,
    signedBy: { 'listing.published': 'human', 'listing.withdrawn': 'human' },
  },
  discussion: {
    data: DISCUSSION_EVENT_DATA,
    signedBy: { 'discussion.linked': 'human', 'discussion.unlinked': 'human' },
  },
} as const satisfies Record<string, HistoryContract>;

export type HistoryKind = keyof typeof HISTORIES;

/** The type and data of an event in any kind of history. */
export type LabFact = {
  [Kind in HistoryKind]: FactOf<(typeof HISTORIES)[Kind]['data']>;
}[HistoryKind];
export type LabEventType = LabFact['type'];

export const LAB_EVENT_TYPES = Object.values(HISTORIES).flatMap(
  ({ data }) => Object.keys(data) as LabEventType[],
);

export function isHistoryKind(kind: string): kind is HistoryKind {
  return Object.hasOwn(HISTORIES, kind);
}

/** The types that a word stands for: one, as "checkpoint.opened", or a family, as "checkpoint". */
export function eventTypesCalled(typed: string): LabEventType[] {
  return typesCalled(typed, LAB_EVENT_TYPES);
}

/** The same among some types. */
export function typesCalled<Type extends string>(typed: string, known: readonly Type[]): Type[] {
  const word = typed.trim().toLowerCase().replace(/\.\*$/, '');
  const wanted = word.startsWith(EVENT_TYPE_PREFIX) ? word.slice(EVENT_TYPE_PREFIX.length) : word;
  const types = known.filter(
    (type) => wanted === '*' || type === wanted || type.startsWith(`${wanted}.`),
  );
  if (types.length > 0) return types;
  const meant = nearest(wanted, known);
  throw new Refusal(
    'bad-usage',
    `No event has the type "${oneLine(typed, 80)}".`,
    meant ? `Did you mean ${meant}?` : 'docs/events.md lists the types.',
  );
}
