import {
  changedPaths,
  LAYOUT,
  type Blobs,
  type FileMode,
  type Tree,
  type TreeEntry,
} from '@replab/contracts';
import type { DatedCommit } from '@replab/replication';
import { getTree } from '@replab/workspace';

/** Where the lab's commits go. `main` follows it, but a human may move `main`. */
export const LOG_REF = 'refs/replab/log';

const GIT_MODES: Record<FileMode, string> = {
  file: '100644',
  executable: '100755',
  symlink: '120000',
};

/** A commit that the repository already holds. */
export interface Parent {
  readonly id: string;
  readonly tree: Tree;
}

/**
 * The input from which `git fast-import` makes these commits. Every byte comes from the log, and
 * every commit id rests on it: a change to what this gives would alter all rebuilt repositories.
 */
export async function* fastImportStream(
  blobs: Blobs,
  commits: readonly DatedCommit[],
  parent: Parent | undefined,
): AsyncGenerator<string | Uint8Array> {
  yield `feature done\nreset ${LOG_REF}\n${parent ? `from ${parent.id}\n` : ''}`;
  let before: Tree = parent?.tree ?? new Map<string, TreeEntry>();
  for (const commit of commits) {
    const { name, email } = commit.author;
    const seconds = Math.floor(Date.parse(commit.time) / 1000);
    const identity = `${identityPart(name)} <${identityPart(email)}> ${seconds} +0000`;
    yield `commit ${LOG_REF}\nauthor ${identity}\ncommitter ${identity}\n`;
    yield `data ${Buffer.byteLength(commit.message)}\n${commit.message}\n`;

    const after = await getTree(blobs, commit.tree);
    const changed = changedPaths(before, after);
    // Removals go first, because a file may take the place of a folder.
    for (const path of changed) if (!after.has(path)) yield `D ${quoted(path)}\n`;
    for (const path of changed) {
      const entry = after.get(path);
      if (entry) yield* file(path, entry, blobs.stream(entry.digest));
    }
    const state = await blobs.get(commit.state);
    yield* file(LAYOUT.state, { mode: 'file', size: state.length }, [state]);
    before = after;
  }
  yield 'done\n';
}

async function* file(
  path: string,
  { mode, size }: Pick<TreeEntry, 'mode' | 'size'>,
  content: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
): AsyncGenerator<string | Uint8Array> {
  yield `M ${GIT_MODES[mode]} inline ${quoted(path)}\ndata ${size}\n`;
  let left = size;
  for await (const chunk of content) {
    left -= chunk.length;
    // git would read what is over as commands.
    if (left < 0) break;
    yield chunk;
  }
  if (left !== 0) throw new Error(`The log gives a wrong size for ${path}.`);
  yield '\n';
}

/** A tree's paths hold no backslash and no control character. */
function quoted(path: string): string {
  return `"${path.replaceAll('"', '\\"')}"`;
}

function identityPart(text: string): string {
  return text.replace(/[<>\p{Cc}]/gu, '');
}
