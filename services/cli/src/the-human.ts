import { localHuman, secretsOf, signingAuthor, type Lab } from '@replab/host';
import type { Replication } from '@replab/replication';
import type { Author, Decide } from '@replab/replication-store';

/** The user of this terminal, with the key that makes their decisions count. */
export function theHuman(lab: Lab): Promise<Author> {
  return signingAuthor(lab, 'human', localHuman());
}

/** Appends a signed event, unless the words that go with it hold a secret. */
export async function decideAsHuman(lab: Lab, name: string, decide: Decide): Promise<Replication> {
  return lab.store.change(name, await theHuman(lab), async (state) => {
    const decision = await decide(state);
    const message = decision && 'message' in decision.data ? decision.data.message : undefined;
    if (message) (await secretsOf(lab, state)).refuseIn('The message', message);
    return decision;
  });
}
