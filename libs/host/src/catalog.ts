import { setTimeout } from 'node:timers/promises';
import {
  Refusal,
  type Enquiry,
  type Question,
  type Reply,
  type CatalogTopic,
} from '@replab/contracts';
import type { Lab } from './lab.ts';

export type Asking = Pick<Enquiry, 'publicOnly' | 'sequence' | 'waitMs'>;

/** Beyond the wait that the asker allows. An embedded database takes seconds to open. */
const ANSWER_MS = 60_000;
/** When the process that keeps the catalog goes, the next takes a moment to step in. */
const HANDOVER = { attempts: 30, pauseMs: 100 };

/** Asks the process that keeps the catalog. */
export async function askCatalog<About extends CatalogTopic>(
  lab: Lab,
  topic: About,
  question: Question<About>,
  asking: Asking,
): Promise<Reply<About>> {
  const enquiry: Enquiry<About> = { topic, question, ...asking };
  // The lab's own service made it from typed rows, and a page cannot afford to check it again.
  return (await askKeeper(lab, enquiry, asking.waitMs + ANSWER_MS)) as Reply<About>;
}

/** Sends that process any request, and again while it hands over to the next. */
export async function askKeeper({ bus }: Lab, request: object, withinMs: number): Promise<unknown> {
  for (let attempt = 0; attempt < HANDOVER.attempts; attempt++) {
    const reply = await bus.questions.ask(request, withinMs);
    if (reply) return reply;
    await setTimeout(HANDOVER.pauseMs);
  }
  const remedy = 'Start state-projector: `replab up` and `replab serve` both do.';
  throw new Refusal('lab-unreachable', 'No process keeps the catalog.', remedy);
}
