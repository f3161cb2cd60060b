import { existsSync } from 'node:fs';
import { join } from 'node:path';
import {
  explain,
  LAYOUT,
  MAX_DELIVERABLE_BYTES,
  Refusal,
  type Claim,
  type Tree,
} from '@replab/contracts';
import { parseClaims } from '@replab/evidence';
import { commentFiles } from '@replab/git-archivist';
import { digestOf, readUntrusted } from '@replab/workspace';

/** What a project's folder holds that the log does not. */
export interface FolderNews {
  readonly isMissing: boolean;
  /** The folder with files that were in the lab's way, if there are any. */
  readonly setAside: string | undefined;
  readonly untakenComments: readonly string[];
  /** The claims as a human has edited them, or why they cannot be read. */
  readonly draft: { readonly claims: Claim[] } | { readonly problem: string } | undefined;
}

/** It only reads, so that `status` changes nothing. */
export async function folderNews(folder: string, files: Tree): Promise<FolderNews> {
  const setAside = join(folder, LAYOUT.setAside);
  const comments = (await commentFiles(folder)).map(({ path }) => path);
  return {
    isMissing: !existsSync(folder),
    setAside: existsSync(setAside) ? setAside : undefined,
    untakenComments: comments.filter((path) => !files.has(path)),
    draft: await draftClaims(folder, files),
  };
}

async function draftClaims(folder: string, files: Tree): Promise<FolderNews['draft']> {
  try {
    const bytes = await readUntrusted(folder, LAYOUT.claims, MAX_DELIVERABLE_BYTES);
    const isEdited = bytes && digestOf(bytes) !== files.get(LAYOUT.claims)?.digest;
    return isEdited ? { claims: parseClaims(bytes) } : undefined;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { problem: explain(error) };
  }
}
