import { writeFile } from 'node:fs/promises';
import { explain, isRefusal, oneLine, type Blobs } from '@replab/contracts';
import { MAX_OUTPUT_BYTES, type Witnessed } from '@replab/evidence';
import type { Secrets } from '@replab/host';
import { download, readUntrusted } from '@replab/workspace';
import { onBench } from './bench-paths.ts';
import type { Bookmark } from './bookmark.ts';
import type { Trial } from './site.ts';

/** Gives a sentence on the first file that could not be replaced. A run without it would be no control. */
export async function replaceInputs(
  blobs: Blobs,
  bookmark: Bookmark,
  files: Trial['replaced'],
): Promise<string | undefined> {
  for (const [path, content] of files ?? []) {
    const destination = await bookmark.makeWay(onBench(path));
    if (destination === undefined) return `The lab could not replace ${oneLine(path)}.`;
    if (content instanceof Uint8Array) await writeFile(destination, content, { flag: 'wx' });
    else await download(blobs, content, destination);
  }
  return undefined;
}

export async function readOutputs(secrets: Secrets, workspace: string, paths: readonly string[]) {
  const written = new Map<string, Uint8Array>();
  const refused: Witnessed['refused'] = [];
  for (const path of paths) {
    try {
      const bytes = await readUntrusted(workspace, path, MAX_OUTPUT_BYTES);
      const secret = bytes && secrets.objectTo(bytes);
      if (secret) refused.push({ path, reason: `${path} is refused. ${explain(secret)}` });
      else if (bytes) written.set(path, bytes);
    } catch (error) {
      if (!isRefusal(error, 'too-large')) throw error;
      refused.push({ path, reason: explain(error) });
    }
  }
  return { written, refused };
}
