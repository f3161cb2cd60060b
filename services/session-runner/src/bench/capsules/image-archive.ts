import { dirname, join, normalize } from 'node:path';
import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { follow, type Engine } from '@replab/sandbox';
import { textMember, writeTar, type Member } from '@replab/workspace/tar';
import { z } from 'zod';
import { Tally } from './capsule.ts';
import { isDamage, readTar } from './tar.ts';

const MAX_MANIFEST_BYTES = 2 ** 20;
const Manifest = z.array(
  z.object({
    Config: z.string(),
    Layers: z.array(z.string()),
    RepoTags: z.array(z.string()).nullish(),
  }),
);

/** One image in an archive that `docker save` wrote, by the members that hold its parts. */
export interface SavedImage {
  readonly file: string;
  readonly config: string;
  readonly layers: readonly string[];
}

/** The image of that name in the archive, else its first; undefined if the file is no such archive. */
export async function findSavedImage(
  file: string,
  name: string | undefined,
  signal: AbortSignal,
): Promise<SavedImage | undefined> {
  const tally = new Tally();
  const links = new Map<string, string>();
  let manifest: unknown;
  try {
    for await (const { header, content } of readTar(file, signal)) {
      const path = normalize(header.name);
      tally.add(path, header.size);
      if (header.type === 'symlink') links.set(path, join(dirname(path), header.linkname));
      if (header.type === 'link') links.set(path, normalize(header.linkname));
      if (path === 'manifest.json' && header.size <= MAX_MANIFEST_BYTES) {
        manifest = JSON.parse(await text(content));
      }
    }
  } catch (error) {
    if (!isDamage(error)) throw error;
    return undefined;
  }
  const images = Manifest.safeParse(manifest).data ?? [];
  const isNamed = (tag: string) => tag === name || tag === `${name ?? ''}:latest`;
  const image = images.find(({ RepoTags }) => RepoTags?.some(isNamed)) ?? images[0];
  const real = (path: string) => links.get(normalize(path)) ?? normalize(path);
  return image && { file, config: real(image.Config), layers: image.Layers.map(real) };
}

/**
 * Loads the image as `tag`. The engine gets a new archive with only its parts, under names of the
 * lab's choosing, so the old one's tags can replace no other image's.
 */
export async function loadSavedImage(
  { client }: Engine,
  { file, config, layers }: SavedImage,
  tag: string,
  { signal, onLine }: { signal: AbortSignal; onLine: (line: string) => void },
): Promise<void> {
  const names = new Map(layers.map((path, index) => [path, `${index}.tar`]));
  names.set(config, 'config.json');
  async function* members(): AsyncGenerator<Member> {
    for await (const { header, content } of readTar(file, signal)) {
      const name = header.type === 'file' ? names.get(normalize(header.name)) : undefined;
      if (name) yield { header: { name, size: header.size }, content };
    }
    const Layers = layers.map((path) => names.get(path));
    const manifest = [{ Config: 'config.json', Layers, RepoTags: [tag] }];
    yield textMember('manifest.json', JSON.stringify(manifest));
  }
  const unreadable = new AbortController();
  const archive = Readable.from(writeTar(members())).on('error', (why) => unreadable.abort(why));
  const options = { quiet: true, abortSignal: AbortSignal.any([signal, unreadable.signal]) };
  await follow(await client.loadImage(archive, options), onLine);
}
