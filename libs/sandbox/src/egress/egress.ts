import type { Contact, Settings } from '@replab/contracts';
import type { LoopbackService, Mount, RunSpec } from '../sandbox.ts';
import { parseAllowedHost } from './address-rule.ts';

const FIRST_PROXY_PORT = 3128;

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
  open(spec: Pick<RunSpec, 'network' | 'services'>, folder: string): Promise<Passage>;
}

/** Refuses settings that cannot be used. */
export function openEgress(
  settings: Settings['sandbox'],
  _env: NodeJS.ProcessEnv,
): Promise<Egress> {
  const allowedHosts = settings.allow_hosts.map(parseAllowedHost);
  return Promise.resolve({
    async open({ network, services = [] }) {
      const closed = { services: [], env: {}, mounts: [], contacts: () => [] };
      if (network !== 'proxy') return closed;
      const { createEgressProxy } = await import('./egress-proxy.ts');
      let port = FIRST_PROXY_PORT;
      while (services.some((service) => service.port === port)) port += 1;
      const proxy = { port, accept: createEgressProxy(allowedHosts) };
      return { ...closed, services: [proxy], env: proxyVariables(port) };
    },
  });
}

/** Programs disagree on the case of these names: curl reads only `http_proxy`. */
function proxyVariables(port: number): Record<string, string> {
  const url = `http://127.0.0.1:${port}`;
  const direct = '127.0.0.1,localhost';
  return {
    HTTP_PROXY: url,
    http_proxy: url,
    HTTPS_PROXY: url,
    https_proxy: url,
    NO_PROXY: direct,
    no_proxy: direct,
  };
}
