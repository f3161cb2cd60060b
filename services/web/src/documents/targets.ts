import { posix } from 'node:path';
import type { Tree, TreeEntry } from '@replab/contracts';

const MAX_PATH_LENGTH = 1024;

export function plainFile(files: Tree, path: string): TreeEntry | undefined {
  const entry = files.get(path);
  return entry?.mode === 'symlink' ? undefined : entry;
}

export function hasHost(target: string): boolean {
  return /^(?:[a-z][a-z\d+.-]*:)?\/\//i.test(target);
}

/** The address as a browser would read it, if a reader may be sent there. */
export function outsideAddress(target: string): string | undefined {
  if (!/^(https?:\/\/|mailto:)/i.test(target) || !URL.canParse(target)) return undefined;
  return new URL(target).href;
}

export function unescaped(target: string): string {
  try {
    return decodeURIComponent(target);
  } catch {
    return target;
  }
}

/** A path is tried from the document's folder, then from the top of the project. */
export function findFile(files: Tree, document: string, target: string): string | undefined {
  if (target.length > MAX_PATH_LENGTH || hasHost(target)) return undefined;
  const bare = unescaped(target.replace(/[#?].*|:\d+(-\d+)?$/s, ''));
  return [target, bare]
    .flatMap((name) =>
      name.startsWith('/')
        ? [name.replace(/^\/(workspace\/)?/, '')]
        : [posix.join(posix.dirname(document), name), name],
    )
    .map((path) => posix.normalize(path))
    .find((path) => plainFile(files, path));
}
