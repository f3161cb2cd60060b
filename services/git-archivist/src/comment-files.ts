import { lstat, readdir } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { clip, decodeText, formatBytes, isTreePath, oneLine, Refusal } from '@replab/contracts';
import { secretsOf, type Lab } from '@replab/host';
import type { Replication } from '@replab/replication';
import type { Decision } from '@replab/replication-store';
import { putFile } from '@replab/workspace';

export const COMMENTS = 'comments';
export const MAX_COMMENT_BYTES = 64 * 1024;
const MAX_EXCERPT_LENGTH = 4000;

/** Hidden files, and what editors leave beside the file that they edit. */
const NOT_A_COMMENT =
  /^\.|^#.*#$|^~\$|~$|\.(sw.|tmp|bak|part|crdownload)$|^(thumbs\.db|desktop\.ini)$/i;

/** Whether a human's file is one that an editor or a file manager made for itself. */
export function isLitter(path: string): boolean {
  return path.split('/').some((name) => NOT_A_COMMENT.test(name));
}

/** The files under comments/, in the order in which they were saved. */
export async function commentFiles(folder: string): Promise<{ path: string; savedAt: number }[]> {
  const entries = await readdir(join(folder, COMMENTS), {
    recursive: true,
    withFileTypes: true,
  }).catch(() => []);
  const files = [];
  for (const entry of entries.filter((found) => !found.isDirectory())) {
    const path = relative(folder, join(entry.parentPath, entry.name));
    const found = isLitter(path)
      ? undefined
      : await lstat(join(folder, path)).catch(() => undefined);
    if (found) files.push({ path, savedAt: found.mtimeMs });
  }
  return files.sort((a, b) => a.savedAt - b.savedAt || (a.path < b.path ? -1 : 1));
}

/** The decision that adds a comment. The file keeps its bytes; the Advisor's brief gets its text. */
export async function addComment(
  lab: Lab,
  state: Replication,
  path: string,
  bytes: Uint8Array,
): Promise<Decision> {
  if (bytes.length > MAX_COMMENT_BYTES) {
    const message = `A comment may hold ${formatBytes(MAX_COMMENT_BYTES)}; this one holds ${formatBytes(bytes.length)}.`;
    throw new Refusal('too-large', message, 'Shorten it, or split it in two.');
  }
  if (!isTreePath(path)) {
    throw new Refusal('bad-input', `"${oneLine(path)}" cannot be stored.`, 'Rename the file.');
  }
  const text = decodeText(bytes).trim();
  if (text.includes('\0') || /^(%PDF-|\{\\rtf)/.test(text)) {
    throw new Refusal('bad-input', 'It is not plain text.', 'Save it as text or Markdown.');
  }
  (await secretsOf(lab, state)).refuseIn('The comment', `${path}\n${text}`);
  const entry = await putFile(lab.bus.blobs, bytes);
  return {
    type: 'comment.added',
    data: { path, digest: entry.digest, excerpt: clip(text, MAX_EXCERPT_LENGTH) },
    changes: new Map([[path, entry]]),
  };
}
