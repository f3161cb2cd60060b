import { createReadStream } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { SharedWork } from '@replab/host';
import type { ImageFolder } from '@replab/sandbox';
import { digestOfFile } from '@replab/workspace';
import type { Shell } from '../shell.ts';
import { lookUp, requireImage, uploadPath } from './lookup.ts';
import { findSource, type ImageFile, type ImageSource, type Keeper } from './source.ts';
import { squash } from './squash.ts';

/** An image that is on the cluster. */
export interface Image {
  readonly path: string;
  readonly digest: string;
  /** Only for a bare squashfs of the lab's making, which does not set them itself. */
  readonly env?: ImageFolder['env'];
}

interface Destination {
  readonly shell: Shell;
  survey(): Promise<{ readonly workdir: string }>;
}

type Tell = (activity: string) => void;

const CHUNK_BYTES = 1024 ** 2;

/** Sees to it that the cluster has the image of the settings, for all of a watcher's replications. */
export class ImageSupply {
  private work: SharedWork<Image> | undefined;
  private tell: Tell = () => undefined;
  /** Like the lab's sessions, its jobs keep one build until it is started again. */
  private build: ImageSource | undefined;
  private summed: (ImageFile & { readonly sum: string }) | undefined;

  constructor(
    private readonly lab: Keeper,
    private readonly cluster: Destination,
    private readonly setting: string,
  ) {}

  /** It looks every time, because sites purge old files. */
  provide(signal: AbortSignal, tell: Tell): Promise<Image> {
    if (!this.work?.isOpen) {
      this.work = new SharedWork((all) => {
        this.tell = all.tell;
        return this.supply(all.signal);
      });
    }
    return this.work.waitFor({ signal, tell });
  }

  private async supply(signal: AbortSignal): Promise<Image> {
    const source = this.build ?? (await findSource(this.setting, this.lab));
    if (source.kind === 'cluster') return this.fromCluster(source.path, signal);
    if (source.kind === 'file') return this.fromFile(source, signal);
    this.build = source;
    return this.fromFolder(source, signal).catch((error: unknown) => {
      // The remedy may be to build it again.
      this.build = undefined;
      throw error;
    });
  }

  private async fromCluster(wanted: string, signal: AbortSignal): Promise<Image> {
    const { shell } = this.cluster;
    const file = requireImage(wanted, await lookUp(shell, wanted, signal));
    const sum = await this.sumOnce(file, async () => {
      const reply = await shell.ask('digest-image', [file.path], { signal });
      return reply.get('sum')?.slice(0, 64) ?? '';
    });
    return { path: file.path, digest: `sha256:${sum}` };
  }

  private async fromFile(file: ImageFile, signal: AbortSignal): Promise<Image> {
    const sum = await this.sumOnce(file, () => digestOfFile(file.path, signal));
    const { path, isThere } = await this.placeOf(sum, signal);
    if (!isThere) await this.upload(file.path, path, sum, signal);
    return { path, digest: `sha256:${sum}` };
  }

  /** It goes by the build's digest, so that the cluster can be asked before anything is packed. */
  private async fromFolder({ root, digest, env }: ImageFolder, signal: AbortSignal) {
    const { path, isThere } = await this.placeOf(digest, signal);
    const packed = join(await this.lab.home.privateFolder('packed-images'), posix.basename(path));
    if (!isThere) {
      this.tell('Packing the session image for the cluster');
      await squash(root, packed, { env: this.lab.env, signal });
      await this.upload(packed, path, await digestOfFile(packed, signal), signal);
    }
    await rm(packed, { force: true });
    return { path, digest, env };
  }

  private async placeOf(digest: string, signal: AbortSignal) {
    const path = uploadPath((await this.cluster.survey()).workdir, digest);
    const file = await lookUp(this.cluster.shell, path, signal);
    return { path, isThere: file !== undefined };
  }

  private async upload(file: string, path: string, sum: string, signal: AbortSignal) {
    this.tell('Uploading the image to the cluster');
    // The file is opened only when the upload has its turn.
    async function* input() {
      yield* createReadStream(file, { highWaterMark: CHUNK_BYTES }) as AsyncIterable<Buffer>;
    }
    await this.cluster.shell.ask('upload-image', [path, sum], { input: input(), signal });
  }

  private async sumOnce({ path, stamp }: ImageFile, read: () => Promise<string>): Promise<string> {
    if (this.summed?.path !== path || this.summed.stamp !== stamp) {
      this.summed = { path, stamp, sum: await read() };
    }
    return this.summed.sum;
  }
}
