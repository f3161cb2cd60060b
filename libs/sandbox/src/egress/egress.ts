import { Refusal, type Contact, type Settings } from '@replab/contracts';
import type { LoopbackService, Mount, RunSpec } from '../sandbox.ts';
import { hostOf, isLoopback, parseAllowedHost, portOf, type AllowedHost } from './address-rule.ts';
import type { Endpoint } from './site/endpoint.ts';
import { readSite, type Site } from './site/site.ts';
import { equipTools, proxyVariables } from './tools.ts';

const HOME = '/home/agent';
const FIRST_PROXY_PORT = 3128;
/** Nothing in a sandbox may listen on a lower one. */
const FIRST_FREE_PORT = 1024;
const CLOSED = { services: [], env: {}, mounts: [], contacts: () => [] };

type Asked = Pick<RunSpec, 'network' | 'services' | 'env' | 'mounts'>;

/** What gives one run its way out. */
export interface Passage {
  readonly services: readonly LoopbackService[];
  readonly env: Readonly<Record<string, string>>;
  readonly mounts: readonly Mount[];
  /** Where the run has asked to go so far. */
  contacts(): Contact[];
}

export interface Egress {
  /** `folder` is the run's own, and is removed after it. */
  open(spec: Asked, folder: string): Promise<Passage>;
}

/** Refuses settings that cannot be used. */
export async function openEgress(
  settings: Settings['sandbox'],
  env: NodeJS.ProcessEnv,
): Promise<Egress> {
  const listed = settings.allow_hosts.map(parseAllowedHost);
  const site = await readSite(settings, settings.network === 'none' ? {} : env);
  if (settings.network === 'proxy') loopbackMirrors(site, []);
  if (settings.network === 'direct') withoutProxy(site);

  return {
    async open(spec, folder) {
      if (spec.network === 'proxy') return throughProxy(spec, folder, site, listed);
      if (spec.network === 'none' && !spec.env['REPLAB_SCRATCH']) return CLOSED;

      // A run with no network is told what the one before it was, or uv would miss its own cache.
      const { mirrors, proxies, certificates } =
        spec.network === 'direct' || settings.network === 'direct' ? withoutProxy(site) : site;
      const store = storeOf(spec);
      const tools = await equipTools(folder, { store, mirrors, certificates: certificates.pem });
      const way = proxyVariables(proxies.http?.url, proxies.https?.url, proxies.except);
      return { ...CLOSED, ...tools, env: { ...tools.env, ...(spec.network === 'direct' && way) } };
    },
  };
}

async function throughProxy(
  spec: Asked,
  folder: string,
  site: Site,
  listed: readonly AllowedHost[],
): Promise<Passage> {
  const { createEgressProxy } = await import('./egress-proxy.ts');
  const proxy = await createEgressProxy(listed, site);
  const taken = (spec.services ?? []).map(({ port }) => port);
  const services: LoopbackService[] = loopbackMirrors(site, taken).map((mirror) => ({
    port: portOf(mirror),
    accept: (client) => proxy.acceptFor(mirror, client),
  }));
  taken.push(...services.map(({ port }) => port));

  let port = FIRST_PROXY_PORT;
  while (taken.includes(port)) port += 1;
  const url = `http://127.0.0.1:${port}`;
  const { env, mounts } = await equipTools(folder, {
    store: storeOf(spec),
    mirrors: site.mirrors,
    certificates: site.certificates.pem + proxy.authority,
  });
  return {
    services: [{ port, accept: proxy.accept }, ...services],
    env: { ...env, ...proxyVariables(url, url) },
    mounts,
    contacts: proxy.contacts,
  };
}

/** Where a run's home outlasts it, tools keep to their usual places there, which scripts may name. */
function storeOf({ env, mounts }: Asked): string {
  const keepsHome = mounts.some(({ target }) => target === HOME);
  return (keepsHome ? undefined : env['REPLAB_SCRATCH']) ?? env['HOME'] ?? HOME;
}

/** Tools ask no proxy for their own loopback, so a mirror on the lab's is served there too. */
function loopbackMirrors(site: Site, taken: readonly number[]): URL[] {
  const byPort = new Map<number, URL>();
  for (const { url: address, source } of Object.values(site.mirrors)) {
    const url = new URL(address);
    if (url.hostname !== '127.0.0.1' && url.hostname !== 'localhost') continue;
    const port = portOf(url);
    if (port < FIRST_FREE_PORT || taken.includes(port)) {
      throw new Refusal(
        'bad-settings',
        `${source} names port ${port} of ${url.hostname}, which cannot be given to a sandbox.`,
        "Under [sandbox.mirrors] in replab.toml, give the machine's name in its place.",
      );
    }
    byPort.set(port, url);
  }
  return [...byPort.values()];
}

/** With no egress proxy, nothing could add credentials, and a container's loopback is its own. */
function withoutProxy(site: Site): Site {
  const usable = (endpoint: Endpoint | undefined) => {
    if (!endpoint) return undefined;
    if (!endpoint.authorization && !isLoopback(hostOf(new URL(endpoint.url)))) return endpoint;
    // What was only found in the environment is left out; what the settings ask for is not.
    if (!endpoint.source.startsWith('sandbox.')) return undefined;
    throw new Refusal(
      'bad-settings',
      `${endpoint.source} has credentials or is on this machine's loopback, so a sandbox cannot use it with network = "direct".`,
      'Under [sandbox] in replab.toml, set network = "proxy".',
    );
  };
  const { http, https, except } = site.proxies;
  return {
    ...site,
    proxies: { http: usable(http), https: usable(https), except },
    mirrors: Object.fromEntries(Object.entries(site.mirrors).filter(([, one]) => usable(one))),
  };
}
