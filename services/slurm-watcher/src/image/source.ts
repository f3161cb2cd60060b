import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { explain, Refusal } from '@replab/contracts';
import type { Lab } from '@replab/host';
import { findImageFolder, isImagePath, type ImageFolder } from '@replab/sandbox';
import { fullPath } from '@replab/workspace';

/** What it takes to find the lab's images. */
export type Keeper = Pick<Lab, 'home' | 'settings' | 'env'>;

export interface ImageFile {
  readonly path: string;
  /** Changes when the file does. */
  readonly stamp: string;
}

/** What `image` under [slurm] names. */
export type ImageSource =
  | ({ readonly kind: 'folder' } & ImageFolder)
  | ({ readonly kind: 'file' } & ImageFile)
  | { readonly kind: 'cluster'; readonly path: string };

export const CHOOSE_IMAGE =
  'Set image under [slurm] in replab.toml to "session", the full path of a .sif file, or "cluster:/PATH.sif".';
const BUILD_UNPACKED =
  'Run `replab image build --runtime bubblewrap`, or set image under [slurm] in replab.toml to a .sif file.';
const HEAD_BYTES = 64;

export async function findSource(setting: string, lab: Keeper): Promise<ImageSource> {
  if (setting.toLowerCase() === 'session') return sessionImage(lab);
  const path = /^cluster:\s*(~?\/.*)$/i.exec(setting)?.[1];
  return path ? { kind: 'cluster', path } : localFile(setting, lab, CHOOSE_IMAGE);
}

/** Refuses a file that starts like neither a .sif file nor a bare squashfs. */
export function checkFormat(name: string, head: Buffer): void {
  if (head.includes('SIF_MAGIC') || head.toString('latin1').startsWith('hsqs')) return;
  const remedy = 'Make one of it with `apptainer build`, and name that file in replab.toml.';
  throw new Refusal('bad-settings', `${name} is not an image that Apptainer runs.`, remedy);
}

async function sessionImage(lab: Keeper): Promise<ImageSource> {
  const name = lab.settings.sandbox.image;
  if (isImagePath(name)) {
    return localFile(name, lab, 'Set image under [sandbox] in replab.toml to a .sif file.');
  }
  const folder = await findImageFolder(await lab.home.privateFolder('images'), name);
  const isWhole =
    folder &&
    /^sha256:[\da-f]{64}$/.test(folder.digest) &&
    (await stat(folder.root).catch(() => undefined));
  if (isWhole) return { kind: 'folder', ...folder };
  const message = `Jobs are to run in the session image, but there is no unpacked image called ${name}.`;
  throw new Refusal('machine-lacks', message, BUILD_UNPACKED);
}

async function localFile(name: string, { env }: Keeper, remedy: string): Promise<ImageSource> {
  const path = fullPath(name, env) ?? '';
  const found = await stat(path).catch(() => undefined);
  if (!found?.isFile()) {
    const message = `The image ${name} is not the full path of a file on the lab's machine.`;
    throw new Refusal('bad-settings', message, remedy);
  }
  const head = await buffer(createReadStream(path, { end: HEAD_BYTES - 1 })).catch(
    (cause: unknown) => {
      const message = `The image ${name} cannot be read (${explain(cause)}).`;
      throw new Refusal('machine-lacks', message, 'Make it readable.', { cause });
    },
  );
  checkFormat(name, head);
  return { kind: 'file', path, stamp: `${found.size} ${found.ctimeMs}` };
}
