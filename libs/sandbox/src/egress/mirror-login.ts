import { unescape } from 'node:querystring';
import { MIRROR_NAMES } from '@replab/contracts';
import type { Mirrors } from './site/mirrors.ts';

/**
 * The credentials to add to a request, if it reads from a mirror that has some. The rest of that
 * server gets none, since its API could publish packages or hand out a token.
 */
export function loginFor(mirrors: Mirrors, method: string, url: URL): string | undefined {
  const climbs = /[/\\]\.\.([/\\;]|$)/.test(unescape(url.pathname));
  if (climbs || (method !== 'GET' && method !== 'HEAD')) return undefined;

  const covering = MIRROR_NAMES.flatMap((name) => {
    const { url: home = '', authorization } = mirrors[name] ?? {};
    // An index of Python packages has its files beside it, not under it.
    const folder = `${name === 'pypi' ? home.replace(/(?<!\/)\/\+?simple$/, '') : home}/`;
    const covers = authorization && `${url.origin}${url.pathname}/`.startsWith(folder);
    return covers ? [{ folder, authorization }] : [];
  });
  return covering.sort((a, b) => b.folder.length - a.folder.length)[0]?.authorization;
}
