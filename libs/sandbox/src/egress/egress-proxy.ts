import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { Duplex } from 'node:stream';
import { TLSSocket } from 'node:tls';
import { clip, explain, type Contact } from '@replab/contracts';
import { authorityOf, hostOf, parseAllowedHost, type AllowedHost } from './address-rule.ts';
import { Contacts } from './contacts.ts';
import { Denial } from './denial.ts';
import { Dialer } from './dialer.ts';
import { relay } from './relay.ts';
import { Router, type Resolve } from './router.ts';
import type { Site } from './site/site.ts';

export interface EgressProxy {
  /** Takes a connection that speaks to an HTTP proxy, with CONNECT or plain requests. */
  readonly accept: (client: Duplex) => void;
  /** Takes a connection that speaks as if to the mirror itself. */
  readonly acceptFor: (mirror: URL, client: Duplex) => void;
  readonly contacts: () => Contact[];
  /** A CA certificate that the sandbox must trust besides the site's, or nothing. */
  readonly authority: string;
}

/** The proxy of one run. */
export async function createEgressProxy(
  listed: readonly AllowedHost[],
  site: Site,
  resolve?: Resolve,
): Promise<EgressProxy> {
  const mirrors = Object.values(site.mirrors);
  const mirrorHosts = mirrors.map(({ url }) => parseAllowedHost(authorityOf(new URL(url))));
  const contacts = new Contacts();
  const router = new Router([...listed, ...mirrorHosts], site.proxies.except, resolve);
  const dialer = new Dialer(site, router, contacts);

  // Credentials can be added only to requests that the proxy reads, so it ends these mirrors' TLS.
  const guarded = mirrors
    .filter(({ url, authorization }) => authorization && url.startsWith('https:'))
    .map(({ url }) => new URL(url));
  const standIn =
    guarded.length > 0 && (await (await import('./stand-in.ts')).makeStandIn(guarded.map(hostOf)));

  // An upload may take any time; the run's own deadline bounds it.
  const server = createServer({ requestTimeout: 0 });
  const origins = new WeakMap<Duplex, string>();
  const serveAs = (origin: string, client: Duplex) => {
    origins.set(client, origin);
    server.emit('connection', client);
  };

  async function answer(request: IncomingMessage, response: ServerResponse) {
    const url = requestedUrl(request.url ?? '', origins.get(request.socket));
    await relay(request, response, url, { dialer, mirrors: site.mirrors });
  }

  async function tunnel(url: URL, client: Duplex, greeting: string) {
    if (standIn && guarded.some(({ origin }) => origin === url.origin)) {
      client.write(greeting);
      const inside = new TLSSocket(client, { isServer: true, secureContext: standIn.context });
      inside.on('error', () => client.destroy());
      serveAs(url.origin, inside);
      return;
    }
    const upstream = await dialer.forTunnel(url, client);
    client.write(greeting);
    upstream.on('error', () => client.destroy());
    client.pipe(upstream).pipe(client);
  }

  async function connect({ url: authority = '' }: IncomingMessage, client: Duplex) {
    if (!/^[^/\\@?#]+:\d+$/.test(authority) || !URL.canParse(`https://${authority}`)) {
      throw new Denial(400, 'CONNECT takes HOST:PORT.');
    }
    const greeting = 'HTTP/1.1 200 Connection established\r\n\r\n';
    await tunnel(new URL(`https://${authority}`), client, greeting);
  }

  server.on('request', (request, response) => {
    answer(request, response).catch((error: unknown) => {
      if (response.headersSent) return void response.destroy();
      const { status, words } = describeFailure(error);
      const headers = { 'content-type': 'text/plain', connection: 'close' };
      response.writeHead(status, words, headers).end(`${words}\n`);
    });
  });
  server.on('connect', (request, client, head) => {
    client.on('error', () => client.destroy()).unshift(head);
    connect(request, client).catch((error: unknown) => {
      const { status, words } = describeFailure(error);
      client.end(
        `HTTP/1.1 ${status} ${words}\r\ncontent-length: ${words.length + 1}\r\n\r\n${words}\n`,
      );
      client.resume();
    });
  });

  return {
    accept: (client) => void server.emit('connection', client),
    acceptFor(mirror, client) {
      if (mirror.protocol === 'http:') serveAs(mirror.origin, client);
      else tunnel(mirror, client, '').catch(() => client.destroy());
    },
    contacts: () => contacts.list(),
    authority: standIn ? standIn.authority : '',
  };
}

function requestedUrl(target: string, origin: string | undefined): URL {
  if (origin !== undefined && target.startsWith('/')) return new URL(origin + target);
  if (/^http:\/\//i.test(target) && URL.canParse(target)) return new URL(target);
  throw new Denial(400, 'Ask for a whole http:// address, or use CONNECT.');
}

/** The words go in the status line too, which is all that most tools show of a failed CONNECT. */
function describeFailure(error: unknown): { status: number; words: string } {
  const reason = clip(explain(error) || 'No address answered.', 1000);
  return {
    status: error instanceof Denial ? error.status : 502,
    words: `replab's proxy: ${reason.replace(/[^ -~]+/g, ' ')}`,
  };
}
