import { HISTORIES, LESSON_EVENT_DATA, type LessonFact } from '@replab/contracts';
import type { Bus } from '@replab/eventlog';
import { evolveLessons, type LessonBook } from '@replab/replication';
import type { Author } from './complete.ts';
import { Histories } from './histories.ts';

const NAME = 'lab';
export const SOURCE = 'urn:replab:lessons';

/** Reads and adds to the lab's one history of decisions on lessons. */
export class LessonStore {
  private readonly histories: Histories<LessonBook, LessonFact>;

  constructor(bus: Pick<Bus, 'log' | 'keyring'>) {
    this.histories = new Histories<LessonBook, LessonFact>(bus, {
      kind: 'lessons',
      schemas: LESSON_EVENT_DATA,
      signedBy: HISTORIES.lessons.signedBy,
      source: SOURCE,
      title: "the lab's lessons",
      empty: new Map(),
      // Every session reads this history, and on a server with one secret any service can append.
      admits: async (stored) =>
        stored.envelope.source === SOURCE && (await bus.keyring.signerRole(stored)) === 'human',
      evolve: (book, event, { actor, time }) => evolveLessons(book, event, { actor, time }),
    });
  }

  load(): Promise<LessonBook> {
    return this.histories.load(NAME);
  }

  /** Appends what `decide` gives, signed. It is asked again whenever another writer got in first. */
  async change(
    author: Author,
    decide: (book: LessonBook) => LessonFact | undefined,
  ): Promise<LessonBook> {
    return (await this.histories.change(NAME, author, decide)) ?? this.load();
  }
}
