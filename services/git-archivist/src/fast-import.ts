import { buffer } from 'node:stream/consumers';
import { LAYOUT, type Blobs, type Digest, type Tree, type TreeEntry } from '@replab/contracts';
import type { DatedCommit } from '@replab/replication';
import { getTree, GIT_MODES, MAX_BUFFERED_BYTES } from '@replab/workspace';
import { pMapIterable } from 'p-map';
import { asCommitted, changedInGit, fileOf, type CommittedFile } from './committed-file.ts';

/** Where the lab's commits go. `main` follows it, but a human may move `main`. */
export const LOG_REF = 'refs/replab/log';

const PIECES_AHEAD = 32;
const TREES_AHEAD = 8;
const SMALL_TREE_FILES = 1000;

/** A commit that the repository already holds. */
export interface Parent {
  readonly id: string;
  readonly tree: Tree;
}

/** git's id for a file whose bytes are not to be had, and undefined for any other. */
type IdOf = (entry: TreeEntry) => string | undefined;

interface Hooks {
  readonly idOf?: IdOf | undefined;
  /** Is shown each commit's tree, for whoever would otherwise read them all again. */
  readonly onTree?: (digest: Digest, tree: Tree) => void;
}

/**
 * The input from which `git fast-import` makes these commits. Every byte comes from the log, and
 * every commit id rests on it: a change to what this gives would alter all rebuilt repositories.
 */
export async function* fastImportStream(
  blobs: Blobs,
  commits: readonly DatedCommit[],
  parent: Parent | undefined,
  hooks: Hooks = {},
): AsyncGenerator<string | Uint8Array> {
  yield `feature done\nreset ${LOG_REF}\n${parent ? `from ${parent.id}\n` : ''}`;
  const pieces = piecesOf(blobs, commits, parent?.tree ?? new Map<string, TreeEntry>(), hooks);
  const fetched = pMapIterable(pieces, (piece) => (typeof piece === 'string' ? [piece] : piece()), {
    concurrency: PIECES_AHEAD,
  });
  for await (const commands of fetched) yield* commands;
  yield 'done\n';
}

/** Commands, or the way to fetch some. */
type Piece = string | (() => ReturnType<typeof fetchAhead>);

async function* piecesOf(
  blobs: Blobs,
  commits: readonly DatedCommit[],
  before: Tree,
  { idOf = () => undefined, onTree }: Hooks,
): AsyncGenerator<Piece> {
  for await (const { commit, after } of withTrees(blobs, commits)) {
    onTree?.(commit.tree, after);
    const { name, email } = commit.author;
    const seconds = Math.floor(Date.parse(commit.time) / 1000);
    const identity = `${identityPart(name)} <${identityPart(email)}> ${seconds} +0000`;
    const changed = changedInGit(before, after);
    yield [
      `commit ${LOG_REF}\nauthor ${identity}\ncommitter ${identity}\n`,
      `data ${Buffer.byteLength(commit.message)}\n${commit.message}\n`,
      // Removals go first, because a file may take the place of a folder.
      ...changed.flatMap((path) => (after.has(path) ? [] : `D ${quoted(path)}\n`)),
    ].join('');
    for (const path of changed) yield () => fetchAhead(blobs, path, after.get(path), idOf);
    yield async () => [
      await buffer(modify(LAYOUT.state, fileOf('file', await blobs.get(commit.state)))),
    ];
    before = after;
  }
}

/** Each commit with its tree. Small trees are fetched several at a time. */
async function* withTrees(blobs: Blobs, commits: readonly DatedCommit[]) {
  const fetch = async (commit: DatedCommit) => ({
    commit,
    after: await getTree(blobs, commit.tree),
  });
  for (let [done, atOnce] = [0, 1]; done < commits.length;) {
    const batch = await Promise.all(commits.slice(done, (done += atOnce)).map(fetch));
    yield* batch;
    const isSmall = batch.every(({ after }) => after.size <= SMALL_TREE_FILES);
    atOnce = isSmall ? Math.min(2 * atOnce, TREES_AHEAD) : 1;
  }
}

/** A small file's commands are ready in one piece by its turn. A large one is streamed then. */
async function fetchAhead(blobs: Blobs, path: string, entry: TreeEntry | undefined, idOf: IdOf) {
  if (!entry) return [];
  const id = idOf(entry);
  if (id) return [`M ${GIT_MODES[entry.mode]} ${id} ${quoted(path)}\n`];
  const file = await asCommitted(blobs, entry);
  const commands = modify(path, file);
  return file.size > MAX_BUFFERED_BYTES ? commands : [await buffer(commands)];
}

async function* modify(path: string, file: CommittedFile): AsyncGenerator<string | Uint8Array> {
  const { mode, size } = file;
  yield `M ${GIT_MODES[mode]} inline ${quoted(path)}\ndata ${size}\n`;
  let left = size;
  for await (const chunk of file.content()) {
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
