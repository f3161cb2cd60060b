import { link, mkdir, rm, symlink, utimes, writeFile } from 'node:fs/promises';
import { dirname, join, normalize, relative } from 'node:path';
import { isWithin, unlessCode } from '@replab/contracts';
import { Tally } from './capsule.ts';
import { isLitter, leaves, linkTarget, topOf } from './listing.ts';
import { readTar } from './tar.ts';

/**
 * Unpacks an archive into an empty folder, and gives the capsule's top there. Links are made last,
 * so nothing is written through one.
 */
export async function unpack(archive: string, folder: string, signal: AbortSignal) {
  const tally = new Tally();
  const files = new Set<string>();
  const links = new Map<string, string>();
  for await (const { header, content } of readTar(archive, signal)) {
    const { type, size, mode, mtime, linkname } = header;
    const path = normalize(header.name).replace(/(?<=.)\/$/, '');
    tally.add(path, size);
    if (leaves(path) || isLitter(path) || path === '.') continue;
    const place = join(folder, path);
    await mkdir(type === 'directory' ? place : dirname(place), { recursive: true });
    if (type === 'symlink' && linkname) links.set(place, linkname);

    const original = type === 'link' && linkname ? normalize(linkname) : path;
    const isHardLink = original !== path && files.has(original);
    if (!isHardLink && type !== 'file' && type !== 'contiguous-file') continue;
    // Of two members with one name, the later counts.
    if (files.has(path)) await rm(place);
    files.add(path);
    if (isHardLink) await link(join(folder, original), place);
    else {
      await writeFile(place, content, { flag: 'wx', mode: mode & 0o100 ? 0o755 : 0o644 });
      await utimes(place, mtime, mtime);
    }
  }

  const isLinkAtTop = [...links.keys()].some((place) => dirname(place) === folder);
  const top = isLinkAtTop ? folder : await topOf(folder);
  const made = new Set<string>();
  for (const [place, text] of links) {
    const path = relative(top, place);
    const target = linkTarget(path, text);
    if (target === undefined || isWithin(dirname(path), made)) continue;
    await symlink(relative(dirname(place), join(top, target)) || '.', place).then(
      () => made.add(path),
      // A member under it has made it a folder.
      unlessCode('EEXIST'),
    );
  }
  return top;
}
