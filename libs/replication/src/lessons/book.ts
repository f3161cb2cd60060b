import { MAX_LESSONS_LENGTH, type Advice, type LessonFact, type Role } from '@replab/contracts';
import { groupAlike } from './alike.ts';
import type { Proposal } from './propose.ts';

export interface Lesson extends Advice {
  readonly id: string;
  readonly status: 'proposed' | 'accepted' | 'rejected' | 'retired';
  readonly covers: readonly string[];
  readonly replications: readonly string[];
  readonly decided: { readonly actor: string; readonly time: string } | null;
}

/** The lessons that a human has decided on, by id, in the order of their first decisions. */
export type LessonBook = ReadonlyMap<string, Lesson>;

const STATUS_AFTER = {
  'lesson.accepted': 'accepted',
  'lesson.rejected': 'rejected',
  'lesson.retired': 'retired',
} as const;

/** The last decision on a lesson stands. */
export function evolveLessons(
  book: LessonBook,
  { type, data }: LessonFact,
  decided: Lesson['decided'],
): LessonBook {
  return new Map(book).set(data.id, { ...data, status: STATUS_AFTER[type], decided });
}

/** What a brief for this role holds: its accepted lessons, oldest first, as far as the limit goes. */
export function lessonsFor(book: LessonBook, role: Role): Lesson[] {
  let length = 0;
  return [...book.values()]
    .filter((lesson) => lesson.status === 'accepted' && lesson.role === role)
    .filter(({ text }) => (length += text.length) <= MAX_LESSONS_LENGTH);
}

/**
 * The proposals that wait for a decision. Those that say nearly the same are one lesson, under the id
 * and the words of the oldest, and none waits that is like one decided.
 */
export function waitingLessons(
  book: LessonBook,
  proposals: readonly (Proposal & { id: string })[],
): Lesson[] {
  const groups = groupAlike(proposals.toSorted((one, other) => one.time.localeCompare(other.time)));
  const decided = new Set([...book.values()].flatMap(({ id, covers }) => [id, ...covers]));
  return groups
    .filter(({ members }) => !members.some(({ id }) => decided.has(id)))
    .map(({ first: { id, role, text }, members }) => ({
      ...{ id, role, text, status: 'proposed', decided: null },
      covers: [...new Set(members.map((member) => member.id))].filter((other) => other !== id),
      replications: [...new Set(members.map(({ replication }) => replication))],
    }));
}
