import { unescape } from 'node:querystring';
import { failure } from './failures.ts';

/** Where a dataset is downloaded from. */
export interface Source {
  /** The dataset in words, which say nothing of a configured address or its password. */
  readonly title: string;
  readonly url: URL;
  /** Whether the lab's own settings named the host, so that it may be a private one. */
  readonly isConfigured: boolean;
}

/** Undefined for a path. A single letter before the colon is a drive, not a scheme. */
export function sourceOf(
  name: string,
  uri: string,
  schemes: Readonly<Record<string, string>>,
): Source | undefined {
  const [, typed = 'file', rest = ''] = /^([a-z][a-z\d+.-]+):\/*(.*)$/is.exec(uri.trim()) ?? [];
  const scheme = typed.toLowerCase();
  if (scheme === 'file') return undefined;
  const title = `The dataset ${name} (${uri})`;
  const unusable = (why: string) =>
    failure(
      'data-missing',
      `${title} ${why}.`,
      'Correct its uri under [datasets] in manifest.toml.',
    );

  if (scheme === 'http' || scheme === 'https') {
    const url = URL.parse(uri);
    if (!url) throw unusable('has an address that cannot be read');
    return { title, url, isConfigured: false };
  }

  const configured = Object.entries(schemes).find(([one]) => one.toLowerCase() === scheme)?.[1];
  if (configured === undefined) {
    throw failure(
      'lab-fault',
      `${title} has a scheme that this lab has no address for.`,
      `Under [audit.schemes] in replab.toml, add ${JSON.stringify(scheme)} = "https://HOST/PATH".`,
    );
  }
  const base = new URL(configured);
  base.pathname = base.pathname.replace(/\/*$/, '/');
  const url = URL.parse(`./${rest}`, base.href);
  // Some servers decode a path, even twice, before they resolve it.
  const climbs = /(^|[/\\])\.\.($|[/\\;?#])/.test(unescape(unescape(rest)));
  if (climbs || url?.origin !== base.origin || !url.pathname.startsWith(base.pathname)) {
    throw unusable(`leads out of ${scheme}://`);
  }
  if (base.search) url.search = [base.search, url.search.slice(1)].filter(Boolean).join('&');
  return { title, url, isConfigured: true };
}
