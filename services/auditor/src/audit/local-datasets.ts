import { randomUUID } from 'node:crypto';
import { join, posix } from 'node:path';
import { localPathOf, type AuditRequest } from '@replab/audit';
import { isWithin, type Blobs, type Manifest, type Tree } from '@replab/contracts';
import { checkout, getTree } from '@replab/workspace';
import type { Workplace } from './workplace.ts';

/** Gives the function that lays out a dataset which came with the paper, and says where. */
export function localDatasets(
  place: Workplace,
  blobs: Blobs,
  request: AuditRequest,
  { datasets }: Manifest,
) {
  async function layOut(tree: Tree, path: string): Promise<string | undefined> {
    const files = new Map([...tree].filter(([other]) => isWithin(other, new Set([path]))));
    // Mounted, a link would lead to whatever this machine has at its target.
    if (files.size === 0 || files.get(path)?.mode === 'symlink') return undefined;
    const folder = join(place.folder, `data-${randomUUID()}`);
    await checkout(blobs, files, folder);
    return join(folder, path);
  }

  return async (uri: string): Promise<string | undefined> => {
    const path = posix.normalize(localPathOf(uri) ?? uri).replace(/(?<=.)\/$/, '');
    const beside = await layOut(await getTree(blobs, request.tree), path);
    if (beside !== undefined || !request.outside) return beside;
    const outside = await getTree(blobs, request.outside);
    const name = Object.keys(datasets).find(
      (other) => datasets[other]?.uri === uri && outside.has(other),
    );
    return name === undefined ? undefined : layOut(outside, name);
  };
}
