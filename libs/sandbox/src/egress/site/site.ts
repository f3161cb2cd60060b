import { MIRROR_NAMES, type Settings } from '@replab/contracts';
import { readCertificates, type Certificates } from './certificates.ts';
import type { Endpoint } from './endpoint.ts';
import { readMirrors, type Mirrors } from './mirrors.ts';
import { readProxies, type Proxies } from './proxies.ts';

/** How the place where the lab stands reaches the world. It holds secrets: print `describeSite`. */
export interface Site {
  readonly proxies: Proxies;
  readonly mirrors: Mirrors;
  readonly certificates: Certificates;
}

/** The settings, with the lab's own environment for what they leave out. Refuses what is unusable. */
export async function readSite(
  settings: Settings['sandbox'],
  env: NodeJS.ProcessEnv,
): Promise<Site> {
  return {
    proxies: readProxies(settings, env),
    mirrors: await readMirrors(settings, env),
    certificates: await readCertificates(settings, env),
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
