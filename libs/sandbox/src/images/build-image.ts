import { join } from 'node:path';
import { Refusal, type Settings } from '@replab/contracts';
import { readSite } from '../egress/site/site.ts';
import { readBase } from './base.ts';
import { buildFailure } from './build-failure.ts';
import { BuildLog, type BuildListener } from './build-log.ts';
import type { Build, Builder, BuilderName } from './builder.ts';
import { chooseBuilder } from './choose-builder.ts';
import { newFolder, recordImageFolder, removeUnusedFolders } from './image-folder.ts';
import { readRecipe, stageRecipe } from './recipe.ts';
import { mirrorVariables, proxyVariables } from './site-variables.ts';

export interface ImageRequest {
  /** They give the image's name, the runtime that it is for, and the site's proxy and mirrors. */
  readonly settings: Settings['sandbox'];
  readonly env: NodeJS.ProcessEnv;
  /** The folder of unpacked images. */
  readonly images: string;
  /** A folder like images/session. */
  readonly recipe: string;
  /** For the recipe's own arguments. */
  readonly variables: Readonly<Record<string, string>>;
  /** An image, a folder or a tarball; by default the recipe's. */
  readonly base?: string | undefined;
  readonly builder?: BuilderName | undefined;
  readonly hostNetwork: boolean;
  readonly listener: BuildListener & { onStart(builder: BuilderName, base: string): void };
  readonly signal: AbortSignal;
}

export interface BuiltImage {
  readonly digest: string;
  readonly bytes: number;
  readonly builder: BuilderName;
  /** Where it is unpacked; null when it is only in an engine's store. */
  readonly folder: string | null;
}

const NAME = /^(?=.{1,128}$)([\w.-]+:\d+\/)?[a-z\d]+(([./]|__?|-+)[a-z\d]+)*(:\w[\w.-]*)?$/;

/** Builds an image and gives it its name. If it fails or is stopped, the old one stays as it was. */
export async function buildImage(request: ImageRequest): Promise<BuiltImage> {
  const { settings, env, images, signal } = request;
  if (!NAME.test(settings.image)) {
    throw new Refusal(
      'bad-usage',
      `${JSON.stringify(settings.image)} cannot be an image's name.`,
      'Give --tag up to 128 small letters, digits, dots and dashes, as in "replab-session:latest".',
    );
  }
  const recipe = await readRecipe(request.recipe);
  const site = await readSite(settings, env);
  const base =
    request.base === undefined
      ? { kind: 'image' as const, place: recipe.base }
      : await readBase(request.base, signal);

  // First, so that what a killed build left does not take this one's room.
  await removeUnusedFolders(images);
  const builder = await chooseBuilder(settings.runtime, request.builder, env);
  const folders = [];
  try {
    const [work, root] = [await newFolder(images), await newFolder(images)];
    folders.push(work, root);
    request.listener.onStart(builder.name, base.place);
    return await buildAndRecord(builder, images, {
      recipe: await stageRecipe(recipe, join(work.path, 'recipe'), site.certificates.pem),
      base,
      tag: settings.image,
      variables: { ...request.variables, ...proxyVariables(site), ...mirrorVariables(site) },
      hostNetwork: request.hostNetwork,
      work: work.path,
      root: root.path,
      unpack: [builder.name, settings.runtime].some((name) => RUN_ON_FOLDERS.includes(name)),
      log: new BuildLog(
        join(images, `${encodeURIComponent(settings.image)}.log`),
        request.listener,
      ),
      signal,
    });
  } finally {
    await builder.close();
    for (const folder of folders) await folder.release();
    await removeUnusedFolders(images);
  }
}

const RUN_ON_FOLDERS = ['apptainer', 'bubblewrap'];

async function buildAndRecord(builder: Builder, images: string, build: Build): Promise<BuiltImage> {
  const { recipe, root, unpack, log, signal } = build;
  log.step('The base');
  const { digest, bytes } = await builder.build(build).catch((error: unknown) => {
    signal.throwIfAborted();
    throw buildFailure(error, log);
  });
  if (unpack) await recordImageFolder(images, build.tag, { digest, root, env: recipe.env });
  return { digest, bytes, builder: builder.name, folder: unpack ? root : null };
}
