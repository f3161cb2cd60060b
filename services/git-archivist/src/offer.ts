import type { Home } from '@replab/host';

/** An archivist serves only the folders of its own home. */
export function archivistOffer(home: Home): string {
  return `git-archivist@${home.tag}`;
}
