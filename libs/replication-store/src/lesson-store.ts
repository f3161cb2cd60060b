import {
  EVENT_TYPE_PREFIX,
  LESSON_EVENT_DATA,
  schemaVersionOf,
  type LessonFact,
} from '@replab/contracts';
import type { Bus, Head } from '@replab/eventlog';
import { evolveLessons, type LessonBook } from '@replab/replication';
import { appendSigned } from './append-signed.ts';
import { interpret } from './interpret.ts';
import type { Author } from './complete.ts';

const HISTORY = { kind: 'lessons', name: 'lab' } as const;
export const SOURCE = 'urn:replab:lessons';

/** Reads and adds to the lab's one history of decisions on lessons. */
export class LessonStore {
  private known: { head: Head | undefined; book: LessonBook } = {
    head: undefined,
    book: new Map(),
  };

  constructor(private readonly bus: Pick<Bus, 'log' | 'keyring'>) {}

  async load(): Promise<LessonBook> {
    return (await this.caughtUp()).book;
  }

  /** Appends what `decide` gives, signed. It is asked again whenever another writer got in first. */
  async change(
    { actor, signer }: Author,
    decide: (book: LessonBook) => LessonFact | undefined,
  ): Promise<LessonBook> {
    while (true) {
      const { head, book } = await this.caughtUp();
      const fact = decide(book);
      if (!fact) return book;
      const draft = {
        ...{ source: SOURCE, type: EVENT_TYPE_PREFIX + fact.type, actor },
        ...{ time: new Date().toISOString(), schemaversion: schemaVersionOf(fact) },
        data: LESSON_EVENT_DATA[fact.type].parse(fact.data),
      };
      if (await appendSigned(this.bus, HISTORY, head, draft, signer)) return this.load();
    }
  }

  private async caughtUp() {
    let { head, book } = this.known;
    for (const stored of await this.bus.log.read(HISTORY, head)) {
      const { number, digest, sequence, envelope } = stored;
      head = { number, digest, sequence };
      // Any service can append, so what no human signed for this history is not even parsed.
      if (envelope.source !== SOURCE || (await this.bus.keyring.signerRole(stored)) !== 'human')
        continue;
      // The schema of its type has just parsed its data, which the compiler cannot follow.
      const fact = interpret(stored, "the lab's lessons", LESSON_EVENT_DATA) as LessonFact;
      book = evolveLessons(book, fact, { actor: envelope.actor, time: envelope.time });
    }
    return (this.known = { head, book });
  }
}
