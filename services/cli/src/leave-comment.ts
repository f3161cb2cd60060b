import { encodeText } from '@replab/contracts';
import { addComment, COMMENTS } from '@replab/git-archivist';
import { localHuman, type Lab } from '@replab/host';

/** Commits typed text as a comment, and says where. */
export async function leaveComment(lab: Lab, name: string, text: string): Promise<string> {
  const state = await lab.store.change(name, { actor: localHuman() }, (now) =>
    addComment(lab, now, `${COMMENTS}/event-${now.number + 1}.md`, encodeText(`${text}\n`)),
  );
  return `Saved as ${state.comments.at(-1)?.about ?? ''}. The Advisor reads it in its next session.`;
}
