import { explain, Refusal } from '@replab/contracts';
import type { Lab } from '@replab/host';
import { waitingLessons, type Replication } from '@replab/replication';
import { proposalsIn, proposedBy, proposedByEach, type Entry } from '@replab/replication-store';

/** What all the lab's replications propose. One history that cannot be read hides no other. */
export async function allProposals({ bus }: Lab, notice: (message: string) => void) {
  return [...(await proposedByEach(bus))].flatMap(([name, found]) => {
    if (!(found instanceof Refusal)) return found;
    notice(`${name} cannot be read. ${explain(found)}`);
    return [];
  });
}

/** How many of a replication's lessons wait for a decision. With its `history`, that is not read again. */
export async function countWaiting(
  { bus, lessons }: Lab,
  state: Replication,
  history?: readonly Entry[],
): Promise<number> {
  const { name, end } = state;
  if (!end) return 0;
  const events = history?.map(({ event }) => event);
  const own = events ? proposalsIn(state, events) : await proposedBy(bus, name);
  if (own.length === 0) return 0;
  try {
    const book = await lessons.load();
    if (waitingLessons(book, own).length === 0) return 0;
    // A proposal is settled if it is like the first of a decided lesson, so no other history matters.
    const sources = new Set([...book.values()].flatMap((lesson) => lesson.replications[0] ?? []));
    sources.delete(name);
    const others = await Promise.all([...sources].map((source) => proposedBy(bus, source)));
    return waitingLessons(book, [...own, ...others.flat()]).filter(({ replications }) =>
      replications.includes(name),
    ).length;
  } catch (error) {
    // `replab lessons` says what is wrong with a history, which must not hide a result.
    if (error instanceof Refusal) return own.length;
    throw error;
  }
}
