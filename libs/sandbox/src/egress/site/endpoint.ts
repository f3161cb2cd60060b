import { unescape } from 'node:querystring';
import { Refusal } from '@replab/contracts';

/** A value, and the setting, variable or file that gave it. */
export interface Said {
  readonly text: string;
  readonly source: string;
}

/** A proxy or a mirror of the site's. */
export interface Endpoint {
  /** It has no credentials and no final slash, so it is fit to print. */
  readonly url: string;
  readonly source: string;
  /** The header's value. It is a secret. */
  readonly authorization?: string;
}

/** Those of the variables that are set. A service's file may leave quotes round a value. */
export function variables(env: NodeJS.ProcessEnv, names: readonly string[]): Said[] {
  return names
    .map((source) => ({ source, text: (env[source] ?? '').trim().replace(/^(["'])(.*)\1$/, '$2') }))
    .filter(({ text }) => text !== '');
}

export function isOff({ text }: Said): boolean {
  return /^(none)?$/i.test(text);
}

/** Reads an address as people write it. No refusal repeats it, since it may hold a password. */
export function parseEndpoint(said: Said, kind: 'proxy' | 'mirror', remedy: string): Endpoint {
  const { text, source } = said;
  const refuse = (problem: string) => new Refusal('bad-settings', `${source} ${problem}.`, remedy);
  const [, scheme = kind === 'proxy' ? 'http' : 'https', rest = ''] =
    /^(?:([a-z][a-z\d+]*):\/\/)?(.*)$/is.exec(text) ?? [];
  if (/^socks/i.test(scheme)) throw refuse('names a SOCKS proxy, which replab cannot use');

  // A password is often left unescaped, so the last @ ends it. A mirror's path may hold one too.
  const isInPath =
    kind === 'mirror' && /^[^@]*\//.test(rest) && URL.canParse(`${scheme}://${rest}`);
  const at = isInPath ? -1 : rest.lastIndexOf('@');
  const url = URL.parse(`${scheme}://${rest.slice(at + 1)}`);
  if (!url || !/^https?:$/.test(url.protocol) || /^\/|\s/.test(rest.slice(at + 1))) {
    throw refuse('is not an http:// or https:// address');
  }
  const path = url.pathname.replace(/\/+$/, '');
  if (kind === 'proxy' && path !== '') {
    throw refuse("has a path, so it is not a proxy's address (replab reads no PAC file)");
  }
  if (url.search !== '' || /\/t\/[^/]{16,}/.test(path)) {
    throw refuse('has a query or a token in its path, which agents would see');
  }

  const endpoint = { url: url.origin + path, source };
  if (at <= 0) return endpoint;
  const login = rest.slice(0, at);
  // Only whole escapes are read, so a bare % stands for itself.
  const pair = (login.includes(':') ? login : `${login}:`).replace(/(%[\da-f]{2})+/gi, (run) =>
    unescape(run),
  );
  return { ...endpoint, authorization: `Basic ${Buffer.from(pair).toString('base64')}` };
}

/** The address with its user and password, for a program that the lab trusts. */
export function withCredentials({ url, authorization }: Endpoint): string {
  if (!authorization?.startsWith('Basic ')) return url;
  const [user = '', ...password] = Buffer.from(authorization.slice(6), 'base64')
    .toString()
    .split(':');
  const login = [user, password.join(':')].map(encodeURIComponent).join(':');
  return url.replace('://', () => `://${login}@`);
}
