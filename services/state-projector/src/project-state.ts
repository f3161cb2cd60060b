import type { Lab } from '@replab/host';
import { isOver, stateFile } from '@replab/replication';

/** Publishes a replication's live state file, and keeps it in the index of unfinished work. */
export async function projectState({ store, bus }: Lab, name: string): Promise<void> {
  const state = await store.load(name);
  await bus.liveStates.put(name, { number: state.number, toml: stateFile(state) });
  await bus.liveStates.markUnfinished(name, !isOver(state));
}
