import { withCredentials, type Endpoint } from '../egress/site/endpoint.ts';
import type { Site } from '../egress/site/site.ts';

/** The site's proxies, as programs expect them. They hold secrets. */
export function proxyVariables({ proxies }: Site): Record<string, string> {
  const lower = {
    http_proxy: address(proxies.http),
    https_proxy: address(proxies.https),
    no_proxy: proxies.except.join(','),
  };
  const upper = Object.entries(lower).map(([name, value]) => [name.toUpperCase(), value] as const);
  return thoseSet({ ...lower, ...Object.fromEntries(upper) });
}

/** The site's mirrors, as the recipe expects them. They hold secrets. */
export function mirrorVariables({ mirrors }: Site): Record<string, string> {
  return thoseSet({
    PYPI_MIRROR: address(mirrors.pypi),
    CONDA_MIRROR: address(mirrors.conda),
    NPM_MIRROR: mirrors.npm?.url,
    NPM_AUTHORIZATION: mirrors.npm?.authorization,
  });
}

function address(endpoint: Endpoint | undefined): string | undefined {
  return endpoint && withCredentials(endpoint);
}

function thoseSet(variables: Record<string, string | undefined>): Record<string, string> {
  return Object.fromEntries(
    Object.entries(variables).flatMap(([name, value]) => (value ? [[name, value]] : [])),
  );
}
