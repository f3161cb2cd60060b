import { hash } from 'node:crypto';
import { Refusal, type ReplicationEvent } from '@replab/contracts';
import type { Bus } from '@replab/eventlog';
import { proposeLessons, type Proposal, type Replication } from '@replab/replication';
import { Reader } from './reader.ts';
import { replay } from './replay.ts';

type Readable = Pick<Bus, 'log' | 'keyring'>;
type Proposed = Proposal & { readonly id: string };

const ID_LENGTH = 10;

/** Proposals are not stored: they follow from a history. An id rests on no wording of the lab's. */
export function proposalsIn(state: Replication, events: readonly ReplicationEvent[]): Proposed[] {
  return proposeLessons(state, events).map((proposal) => {
    const grounds = JSON.stringify([proposal.role, proposal.cause, proposal.said]);
    return { ...proposal, id: hash('sha256', grounds).slice(0, ID_LENGTH) };
  });
}

export async function proposedBy(bus: Readable, name: string): Promise<Proposed[]> {
  const reader = new Reader(bus, name);
  const events = (await reader.advance()).map(({ event }) => event);
  return reader.position ? proposalsIn(reader.position.state, events) : [];
}

/** What each replication proposes, or why it cannot be read, from one pass over the log. */
export async function proposedByEach(bus: Readable): Promise<Map<string, Proposed[] | Refusal>> {
  const histories = new Map<string, ReplicationEvent[]>();
  const states = await replay(bus, ({ event, after: { name } }) => {
    // Most events are of this type, and no lesson comes of one.
    if (event.type === 'session.metered') return;
    if (!histories.get(name)?.push(event)) histories.set(name, [event]);
  });
  return new Map(
    [...states].map(([name, state]) => [
      name,
      state instanceof Refusal ? state : proposalsIn(state, histories.get(state.name) ?? []),
    ]),
  );
}
