import { mkdir, stat } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { Refusal } from '@replab/contracts';
import { digestOfFile, fullPath } from '@replab/workspace';
import type { ImageFolder } from '../images/image-folder.ts';
import { BUILD_IMAGE } from './trial.ts';

/** An image whose variables, if they are not given, only Apptainer can tell. */
export type ApptainerImage = Omit<ImageFolder, 'env'> & Partial<Pick<ImageFolder, 'env'>>;

/** Whether the `image` setting names a file or folder. No engine's image can have such a name. */
export function isImagePath(name: string): boolean {
  return /^[/~.]|\.sif$/i.test(name);
}

export async function findApptainerImage(
  name: string,
  unpacked: ImageFolder | undefined,
  env: NodeJS.ProcessEnv,
): Promise<ApptainerImage> {
  if (unpacked) {
    // Apptainer makes every mount point but these.
    for (const folder of ['dev', 'proc']) {
      await mkdir(join(unpacked.root, folder)).catch(() => undefined);
    }
    return unpacked;
  }
  if (!isImagePath(name)) {
    throw new Refusal('machine-lacks', `There is no unpacked image called ${name}.`, BUILD_IMAGE);
  }

  const root = fullPath(name, env) ?? '';
  const found = await stat(root).catch(() => undefined);
  if (found?.isDirectory()) return { root, digest: `folder:${basename(root)}` };
  if (!found?.isFile()) {
    throw new Refusal(
      'machine-lacks',
      `The image ${name} is not the full path of a file or a folder.`,
      'Correct `image` under [sandbox] in replab.toml, or remove it and run `replab image build`.',
    );
  }
  return { root, digest: `sha256:${await digestOfFile(root)}` };
}
