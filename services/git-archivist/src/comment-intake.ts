import { decodeText, explain, oneLine, Refusal } from '@replab/contracts';
import { localHuman, type Lab } from '@replab/host';
import type { Replication } from '@replab/replication';
import { digestOf, getTree, readUntrusted } from '@replab/workspace';
import { addComment, commentFiles, MAX_COMMENT_BYTES } from './comment-files.ts';

/** A file that was saved more recently than this may still be half written. */
export const SETTLE_MS = 300;

/** Turns the files that a human drops into a project's comments/ into events. */
export class CommentIntake {
  /** By path, when each file that has been dealt with was saved. */
  private readonly seen = new Map<string, number>();

  constructor(
    private readonly lab: Lab,
    private readonly tell: (message: string) => void,
  ) {}

  /** Gives the state afterwards, and whether a file was too fresh to take. */
  async takeIn(before: Replication): Promise<{ state: Replication; unsettled: boolean }> {
    let state = before;
    for (const { path, savedAt } of await commentFiles(this.lab.home.project(state.name))) {
      if (this.seen.get(path) === savedAt) continue;
      try {
        const bytes = await this.readIfNew(state, path);
        if (bytes && Math.abs(Date.now() - savedAt) < SETTLE_MS) return { state, unsettled: true };
        if (bytes) state = await this.add(state.name, path, bytes);
      } catch (error) {
        if (!(error instanceof Refusal) || error.blame !== 'input') throw error;
        this.tell(`${oneLine(path)} was not taken as a comment. ${explain(error)}`);
      }
      this.seen.set(path, savedAt);
    }
    return { state, unsettled: false };
  }

  private async readIfNew({ name, tree }: Replication, path: string) {
    const bytes = await readUntrusted(this.lab.home.project(name), path, MAX_COMMENT_BYTES);
    if (!bytes) {
      const remedy = 'Put a readable text file with a plain name in its place.';
      throw new Refusal('bad-input', 'It cannot be read as a file.', remedy);
    }
    const known = (await getTree(this.lab.bus.blobs, tree)).get(path);
    return known?.digest === digestOf(bytes) || !decodeText(bytes).trim() ? undefined : bytes;
  }

  private async add(name: string, path: string, bytes: Uint8Array): Promise<Replication> {
    const decision = await addComment(this.lab.bus.blobs, path, bytes);
    return this.lab.store.change(name, { actor: localHuman() }, () => decision);
  }
}
