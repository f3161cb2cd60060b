import { MIRROR_NAMES, Refusal, type Settings } from '@replab/contracts';
import { readCertificates, type Certificates } from './certificates.ts';
import type { Endpoint } from './endpoint.ts';
import { readMirrors, type Mirrors } from './mirrors.ts';
import { readProxies, type Proxies } from './proxies.ts';

/** How the place where the lab stands reaches the world. It holds secrets: print `describeSite`. */
export interface Site {
  readonly proxies: Proxies;
  readonly mirrors: Mirrors;
  readonly certificates: Certificates;
  /** Why parts of the environment are passed over. */
  readonly ignored: readonly Refusal[];
}

/** The settings, with the lab's own environment for what they leave out. Only a bad setting is refused. */
export async function readSite(
  settings: Settings['sandbox'],
  env: NodeJS.ProcessEnv,
): Promise<Site> {
  const ignored: Refusal[] = [];
  // The environment was set for other programs, and a lab may need none of it.
  async function read<Part>(
    reader: (settings: Settings['sandbox'], env: NodeJS.ProcessEnv) => Part | Promise<Part>,
    bare: NodeJS.ProcessEnv = {},
  ): Promise<Part> {
    try {
      return await reader(settings, env);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      ignored.push(error);
      return reader(settings, bare);
    }
  }
  return {
    proxies: await read(readProxies),
    mirrors: await read(readMirrors),
    certificates: await read(readCertificates, { HOME: env['HOME'] }),
    ignored,
  };
}

/** What was found and where, with no credentials. */
export function describeSite(site: Site): { name: string; found: string }[] {
  const { http, https, except } = site.proxies;
  const describe = (endpoint?: Endpoint) =>
    endpoint
      ? `${endpoint.url} (${endpoint.authorization ? 'with credentials, ' : ''}from ${endpoint.source})`
      : 'none';
  return [
    { name: 'proxy', found: describe(https) },
    ...(http?.url === https?.url ? [] : [{ name: 'proxy for http://', found: describe(http) }]),
    ...(https && except.length > 0 ? [{ name: 'no proxy for', found: except.join(', ') }] : []),
    ...MIRROR_NAMES.filter((name) => site.mirrors[name]).map((name) => ({
      name: `${name} mirror`,
      found: describe(site.mirrors[name]),
    })),
    { name: 'CA bundle', found: ['the public roots', ...site.certificates.files].join(', ') },
  ];
}
