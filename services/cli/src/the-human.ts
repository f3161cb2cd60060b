import { decideAs, leaveComment, localHuman, signingAuthor, type Lab } from '@replab/host';
import type { Replication } from '@replab/replication';
import type { Author, Decide } from '@replab/replication-store';

/** The user of this terminal, with the key that makes their decisions count. */
export function theHuman(lab: Lab): Promise<Author> {
  return signingAuthor(lab, 'human', localHuman());
}

export async function decideAsHuman(lab: Lab, name: string, decide: Decide): Promise<Replication> {
  return decideAs(lab, await theHuman(lab), name, decide);
}

/** Commits what the user of this terminal typed as a comment, and says where. */
export async function commentAsHuman(lab: Lab, name: string, text: string): Promise<string> {
  const { comments } = await leaveComment(lab, name, localHuman(), text);
  return `Saved as ${comments.at(-1)?.about ?? ''}. The Advisor reads it in its next session.`;
}
