import {
  encodeText,
  EVENT_DATA,
  SIGNED_BY,
  type Actor,
  type Commit,
  type Fact,
  type ReplicationEvent,
  type TreeChanges,
} from '@replab/contracts';
import type { Bus, Signer } from '@replab/eventlog';
import { commitText, evolve, stateFile, type Replication } from '@replab/replication';
import { commitTree } from '@replab/workspace';

export interface Author {
  readonly actor: Actor;
  /** Needed for the events that count only when signed. */
  readonly signer?: Signer;
}

/** A fact to append and, if its type makes a commit, the files that change with it. */
export type Decision = Fact & { readonly changes?: TreeChanges };

/** Gives a decision its time, its number and, where its type has one, every byte of its commit. */
export async function complete(
  bus: Pick<Bus, 'keyring' | 'blobs'>,
  nowMs: number,
  state: Replication | undefined,
  decision: Decision,
  { actor, signer }: Author,
): Promise<ReplicationEvent> {
  const { type, data, changes } = decision;
  const signedBy = SIGNED_BY[type];
  // Readers would ignore the event, and its author would never know.
  if (signedBy && signedBy !== (signer && (await bus.keyring.roleOf(signer)))) {
    throw new Error(`A ${type} event must be signed with an enrolled ${signedBy} key.`);
  }
  const time = new Date(nowMs).toISOString();
  const stamp = { number: (state?.number ?? 0) + 1, time, actor };
  const eventWith = (commit?: Commit) =>
    ({
      type,
      // One event that readers cannot parse would stop the history for good.
      data: EVENT_DATA[type].parse({ ...data, commit }),
      ...stamp,
      signedBy,
    }) as ReplicationEvent;
  if (!makesCommit(decision)) return eventWith();

  const { blobs } = bus;
  const tree =
    state && !changes?.size
      ? state.tree
      : await commitTree(blobs, state?.tree, changes ?? new Map());
  // The state file shows the state after this event, in which its own digest plays no part.
  const draft = { tree, state: tree, ...commitText(state, decision, actor) };
  const text = stateFile(evolve(state, eventWith(draft)));
  return eventWith({ ...draft, state: (await blobs.put(encodeText(text))).digest });
}

/** An interrupted session makes a commit only if it changed something. */
function makesCommit({ type, changes }: Decision): boolean {
  return type === 'session.interrupted'
    ? Boolean(changes?.size)
    : 'commit' in EVENT_DATA[type].shape;
}
