import { existsSync } from 'node:fs';
import { mkdtemp } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { oneLine, Refusal, type Blobs, type Tree } from '@replab/contracts';
import { removeFolder } from '@replab/workspace';
import { firstFew } from '../views/words.ts';
import { clone } from './clone.ts';
import { parseGitUrl, type Remote } from './git-url.ts';
import { locate, type GivenPath } from './given-path.ts';
import { holdsNothing, notesOnDropped, placeUnder, storeFolder } from './store-files.ts';
import { inspectWorkingCopy } from './working-copy.ts';

const UPSTREAM = 'upstream';
const REMEDY = 'Give --code a folder, or a whole git URL such as https://host/owner/code.git.';
const MAX_PATHS_NAMED = 5;
const LFS_POINTER = 'version https://git-lfs.github.com/spec/';
const LFS_POINTER_BYTES = { min: 120, max: 150 };

export interface Code {
  /** Every path starts with `upstream/`. */
  readonly tree: Tree;
  /** The URL without its credentials, or the folder's name. */
  readonly source: string;
  /** The commit, with `-dirty` after it when a folder differs from it. Null outside git. */
  readonly revision: string | null;
  readonly notes: string[];
}

/** Reads `--code`: one commit of a git URL (`URL#REF` chooses it), or a folder as it stands. */
export async function readCode(blobs: Blobs, source: string): Promise<Code> {
  const remote = parseGitUrl(source);
  if (remote) return fromRemote(blobs, remote);

  const folder = await locate(source, 'The code', REMEDY);
  if (folder.stats.isFile()) {
    throw new Refusal(
      'bad-input',
      `${folder.subject} is a file.`,
      'Give --code the folder that holds it; unpack an archive first.',
    );
  }
  const isBare = ['HEAD', 'objects', 'refs'].every((name) => existsSync(join(folder.path, name)));
  return isBare
    ? fromRemote(blobs, { url: folder.path, shown: oneLine(folder.name), ref: undefined })
    : fromFolder(blobs, folder);
}

async function fromRemote(blobs: Blobs, remote: Remote): Promise<Code> {
  const path = await mkdtemp(join(tmpdir(), 'replab-code-'));
  try {
    const { revision, submodules } = await clone(remote, path);
    const subject = `The code at ${remote.shown}`;
    const files = await storeCode(blobs, { path, subject }, { submodules, ignored: [] });
    return { ...files, source: remote.shown, revision };
  } finally {
    await removeFolder(path);
  }
}

async function fromFolder(blobs: Blobs, folder: GivenPath): Promise<Code> {
  const copy = await inspectWorkingCopy(folder.path);
  const { tree, notes } = await storeCode(blobs, folder, copy ?? { submodules: [], ignored: [] });
  const source = oneLine(folder.name);
  if (!copy) {
    notes.push(`${folder.subject} is in no git commit; its files were copied as they are now.`);
    return { tree, source, revision: null, notes };
  }
  if (copy.uncommitted.length === 0) return { tree, source, revision: copy.commit, notes };
  notes.push(
    `The code was copied with its uncommitted changes, so it differs from commit ${copy.commit.slice(0, 12)}: ${some(copy.uncommitted)}.`,
  );
  return { tree, source, revision: `${copy.commit}-dirty`, notes };
}

async function storeCode(
  blobs: Blobs,
  folder: Pick<GivenPath, 'path' | 'subject'>,
  { submodules, ignored }: { submodules: readonly string[]; ignored: readonly string[] },
): Promise<Pick<Code, 'tree' | 'notes'>> {
  const { tree, dropped } = await storeFolder(blobs, folder, ignored);
  const notes = notesOnDropped(UPSTREAM, dropped);
  const note = (paths: readonly string[], what: string, remedy: string) => {
    if (paths.length > 0) notes.push(`Left out ${what}: ${some(paths)}. ${remedy}`);
  };
  const paths = [...tree.keys()];
  note(ignored, 'what git ignores', 'Give --data any of it that the work needs.');
  note(
    submodules.filter((module) => !paths.some((path) => path.startsWith(`${module}/`))),
    'submodules',
    'To include them, clone with --recurse-submodules and give --code that folder.',
  );
  note(
    await lfsPointers(blobs, tree),
    'the content of Git LFS files',
    'To include it, run "git lfs pull" in a clone and give --code that folder.',
  );
  if (tree.size === 0) throw holdsNothing(folder.subject, notes, REMEDY);
  return { tree: placeUnder(UPSTREAM, tree), notes };
}

async function lfsPointers(blobs: Blobs, tree: Tree): Promise<string[]> {
  const pointers = [];
  for (const [path, { digest, size }] of tree) {
    if (size < LFS_POINTER_BYTES.min || size > LFS_POINTER_BYTES.max) continue;
    if (new TextDecoder().decode(await blobs.get(digest)).startsWith(LFS_POINTER)) {
      pointers.push(path);
    }
  }
  return pointers;
}

function some(paths: readonly string[]): string {
  return firstFew(
    paths.map((path) => oneLine(path, 80)),
    MAX_PATHS_NAMED,
  );
}
