import type { Settings } from '@replab/contracts';
import { isOff, parseEndpoint, variables, type Endpoint } from './endpoint.ts';

const REMEDY =
  'Under [sandbox] in replab.toml, set proxy to an address like "http://user:password@proxy.example:3128", or to "none".';

export interface Proxies {
  /** For http:// addresses. */
  readonly http: Endpoint | undefined;
  /** For https:// addresses, and any other tunnel. */
  readonly https: Endpoint | undefined;
  /** The hosts to reach without them, as NO_PROXY lists them. */
  readonly except: readonly string[];
}

export function readProxies(settings: Settings['sandbox'], env: NodeJS.ProcessEnv): Proxies {
  const eitherCase = (...names: string[]) =>
    variables(
      env,
      names.flatMap((name) => [name, name.toUpperCase()]),
    );
  const first = (...names: string[]) => {
    const [said] =
      settings.proxy === undefined
        ? eitherCase(...names)
        : [{ text: settings.proxy, source: 'sandbox.proxy' }];
    return said && !isOff(said) ? parseEndpoint(said, 'proxy', REMEDY) : undefined;
  };
  const lists = settings.no_proxy ?? eitherCase('no_proxy').map(({ text }) => text);
  // Whoever sets only HTTP_PROXY means it for everything, and nearly everything is HTTPS.
  const https = first('https_proxy', 'all_proxy', 'http_proxy');
  // ALL_PROXY is often a SOCKS address beside an HTTPS_PROXY that does the work.
  const hasSocks = eitherCase('all_proxy').some(({ text }) => /^socks/i.test(text));
  return {
    http: hasSocks ? first('http_proxy') : first('http_proxy', 'all_proxy'),
    https,
    except: [...new Set(lists.flatMap((list) => list.split(/[\s,;]+/)).filter(Boolean))],
  };
}
