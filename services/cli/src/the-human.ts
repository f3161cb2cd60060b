import { localHuman, signingAuthor, type Lab } from '@replab/host';
import type { Author } from '@replab/replication-store';

/** The user of this terminal, with the key that makes their decisions count. */
export function theHuman(lab: Lab): Promise<Author> {
  return signingAuthor(lab, 'human', localHuman());
}
