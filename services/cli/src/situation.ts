import type { Tree } from '@replab/contracts';
import {
  asOfNow,
  claimsInView,
  isAttended,
  type ClaimInView,
  type Lab,
  type Outlook,
  type Trouble,
} from '@replab/host';
import type { Replication } from '@replab/replication';
import type { Discussion, Entry } from '@replab/replication-store';
import { getTree } from '@replab/workspace';
import { folderNews, type FolderNews } from './folder-news.ts';
import { countWaiting } from './lessons/proposals.ts';

/** Of a state that is not the latest: the time of its event, and how things stand now. */
export interface Past {
  readonly time: string;
  readonly present: Replication;
}

/** A replication's state, with what else it takes to tell a human about it. */
export interface Situation extends Outlook {
  readonly past: Past | undefined;
  readonly path: string;
  readonly files: Tree;
  /** Undefined for a past state, of which the folder says nothing. */
  readonly folder: FolderNews | undefined;
  /** The claims with a human's edits that are yet to be approved, if there are any. */
  readonly editedClaims: readonly ClaimInView[] | undefined;
  /** How many of the lessons that it proposes wait for a decision. */
  readonly lessons: number;
  /** The services that keep failing at it. */
  readonly troubles: readonly Trouble[];
  /** Undefined for a past state. */
  readonly discussion: Discussion | undefined;
}

/** `history` is the state's own, from a caller who has read it. */
export async function situationOf(
  lab: Lab,
  state: Replication,
  { past, history }: { past?: Past | undefined; history?: readonly Entry[] } = {},
): Promise<Situation> {
  const { blobs } = lab.bus;
  const path = lab.home.project(state.name);
  const files = await getTree(blobs, state.tree);
  const folder = past ? undefined : await folderNews(path, files);
  return {
    ...{ past, path, files, folder },
    state: past ? state : asOfNow(state),
    claims: await claimsInView(lab, state, files),
    editedClaims:
      folder?.draft && 'claims' in folder.draft
        ? await claimsInView(lab, state, files, folder.draft.claims)
        : undefined,
    lessons: past ? 0 : await countWaiting(lab, state, history),
    discussion: past ? undefined : await lab.discussions.load(state.name),
    troubles: past ? [] : await lab.presence.troubleWith(state.name),
    attended: !past && (await isAttended(lab, state)),
  };
}
