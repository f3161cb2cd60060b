import { posix } from 'node:path';
import { Refusal } from '@replab/contracts';
import type { Shell } from '../shell.ts';
import { checkFormat, CHOOSE_IMAGE, type ImageFile } from './source.ts';

type Found = (ImageFile & { readonly head: Buffer }) | undefined;

/** One for all projects. */
export function uploadPath(workdir: string, digest: string): string {
  return posix.join(workdir, 'images', digest.replace(/^sha256:/, ''));
}

export async function lookUp(shell: Shell, wanted: string, signal?: AbortSignal): Promise<Found> {
  const reply = await shell.ask('find-image', [wanted], { signal });
  const [path, stamp = '', head = ''] = reply.get('file')?.split('\n') ?? [];
  return path ? { path, stamp, head: Buffer.from(head, 'base64') } : undefined;
}

/** The file that a "cluster:" setting names, which the lab cannot put there. */
export function requireImage(wanted: string, file: Found): ImageFile {
  if (!file) {
    const message = `The image ${wanted} is not a file that can be read on the cluster.`;
    throw new Refusal('bad-settings', message, CHOOSE_IMAGE);
  }
  checkFormat(`${wanted} on the cluster`, file.head);
  return file;
}
