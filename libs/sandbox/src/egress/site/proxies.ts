import type { Settings } from '@replab/contracts';
import { isOff, parseEndpoint, variables, type Endpoint, type Said } from './endpoint.ts';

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
  const told = (...names: string[]) =>
    settings.proxy === undefined
      ? eitherCase(...names)
      : [{ text: settings.proxy, source: 'sandbox.proxy' }];

  // Whoever sets only HTTP_PROXY means it for everything, and nearly everything is HTTPS.
  const forHttps = told('https_proxy', 'all_proxy', 'http_proxy');
  const lists = settings.no_proxy ?? eitherCase('no_proxy').map(({ text }) => text);
  return {
    // ALL_PROXY is often a SOCKS address beside another that does the work. Alone, it is refused.
    http: parse(told('http_proxy', 'all_proxy').find(isNotSocks)),
    https: parse(forHttps.find(isNotSocks) ?? forHttps[0]),
    except: [...new Set(lists.flatMap((list) => list.split(/[\s,;]+/)).filter(Boolean))],
  };
}

function isNotSocks({ text }: Said): boolean {
  return !/^socks\w*:\/\//i.test(text);
}

function parse(said: Said | undefined): Endpoint | undefined {
  return said && !isOff(said) ? parseEndpoint(said, 'proxy', REMEDY) : undefined;
}
