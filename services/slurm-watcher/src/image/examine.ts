import type { SlurmSettings } from '@replab/contracts';
import { digestOfFile } from '@replab/workspace';
import { Shell } from '../shell.ts';
import { openSsh } from '../ssh/open-ssh.ts';
import { lookUp, requireImage, uploadPath } from './lookup.ts';
import { findSource, type Keeper } from './source.ts';
import { findSquasher } from './squash.ts';

export interface ImageSurvey {
  /** Where the image is on the cluster, or will be. */
  readonly path: string;
  readonly isThere: boolean;
  /** On the login node, without the jobs' preamble. */
  readonly hasApptainer: boolean;
}

/** Refuses as a job's submission would, but packs and uploads nothing. */
export async function examineImage(
  lab: Keeper,
  settings: SlurmSettings & { readonly image: string },
  workdir: string,
): Promise<ImageSurvey> {
  const source = await findSource(settings.image, lab);
  const path =
    source.kind === 'cluster'
      ? source.path
      : uploadPath(
          workdir,
          source.kind === 'file' ? await digestOfFile(source.path) : source.digest,
        );
  const shell = new Shell(openSsh(settings, lab.env), settings);
  try {
    const file = await lookUp(shell, path);
    if (source.kind === 'cluster') requireImage(path, file);
    if (source.kind === 'folder' && !file) await findSquasher(lab.env);
    const hasApptainer = (await shell.ask('find-apptainer', [])).has('found');
    return { path, isThere: file !== undefined, hasApptainer };
  } finally {
    await shell.close();
  }
}
