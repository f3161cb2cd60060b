import type { LookupAddress } from 'node:dns';
import { once } from 'node:events';
import { request as sendRequest, type IncomingMessage } from 'node:http';
import { connect, isIP, type Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { connect as connectTls, createSecureContext, type SecureContext } from 'node:tls';
import { errorCode, explain } from '@replab/contracts';
import { authorityOf, hostOf, portOf } from './address-rule.ts';
import type { Contacts } from './contacts.ts';
import type { Router } from './router.ts';
import type { Endpoint } from './site/endpoint.ts';
import type { Site } from './site/site.ts';

const CONNECT_TIMEOUT_MS = 30_000;
const PROXY_REMEDY = "The lab's owner can set proxy under [sandbox] in replab.toml.";

export interface Line {
  readonly socket: Socket;
  /** Set when the other end is the site's proxy, which wants whole addresses in its requests. */
  readonly proxy?: Endpoint;
}

/** Opens one run's connections. Each is closed when the client that it serves has gone. */
export class Dialer {
  private trust: SecureContext | undefined;

  constructor(
    private readonly site: Site,
    private readonly router: Router,
    private readonly contacts: Contacts,
  ) {}

  /** A stream of bytes to the URL's host and port. */
  async forTunnel(url: URL, client: Duplex): Promise<Socket> {
    const { socket, proxy } = await this.dial(url, this.site.proxies.https, client);
    return proxy ? askForTunnel(socket, proxy, url) : socket;
  }

  /** A connection on which to send one request for the URL. */
  async forRequest(url: URL, client: Duplex): Promise<Line> {
    if (url.protocol === 'http:') return this.dial(url, this.site.proxies.http, client);
    return { socket: await this.secure(await this.forTunnel(url, client), url) };
  }

  private async dial(url: URL, via: Endpoint | undefined, client: Duplex): Promise<Line> {
    const [host, port] = [hostOf(url), portOf(url)];
    const route = await this.router.route(host, port, via).catch((error: unknown) => {
      this.contacts.note(host, port, false);
      throw error;
    });
    this.contacts.note(host, port, true);
    if ('addresses' in route) return { socket: await open(url, client, route.addresses) };

    const proxyUrl = new URL(route.via.url);
    try {
      const socket = await open(proxyUrl, client);
      const isSecure = proxyUrl.protocol === 'https:';
      return { socket: isSecure ? await this.secure(socket, proxyUrl) : socket, proxy: route.via };
    } catch (error) {
      throw proxyUnreachable(route.via, error);
    }
  }

  private async secure(socket: Socket, url: URL): Promise<Socket> {
    const host = hostOf(url);
    const secured = connectTls({
      socket,
      host,
      ...(!isIP(host) && { servername: host }),
      secureContext: (this.trust ??= createSecureContext({ ca: this.site.certificates.pem })),
    });
    secured.on('error', () => secured.destroy());
    await inTime(secured, host, once(secured, 'secureConnect')).catch((error: unknown) => {
      if (!/CERT|SIGNATURE/.test(errorCode(error) ?? '')) throw error;
      throw new Error(
        `The certificate of ${host} is not trusted: ${explain(error)}. The lab's owner can set ca_bundle under [sandbox] in replab.toml.`,
      );
    });
    return secured;
  }
}

export function proxyHeaders({ authorization }: Endpoint): Record<string, string> {
  return authorization ? { 'proxy-authorization': authorization } : {};
}

export function proxyWantsLogin({ url, authorization }: Endpoint, status: number): Error {
  const problem = authorization ? "did not accept the lab's" : 'wants a';
  return new Error(
    `The site's proxy ${url} ${problem} user and password (${status}). ${PROXY_REMEDY}`,
  );
}

function proxyUnreachable({ url }: Endpoint, error: unknown): Error {
  const reason = errorCode(error) ?? explain(error);
  return new Error(`The site's proxy ${url} cannot be reached (${reason}). ${PROXY_REMEDY}`);
}

/** Given `checked`, it connects only to those, so a name cannot change its mind after the check. */
async function open(url: URL, client: Duplex, checked?: LookupAddress[]): Promise<Socket> {
  if (client.destroyed) throw new Error('The client has gone.');
  const socket = connect({
    // Node asks `lookup` only about a name, and then tries each address that it is given.
    host: checked ? 'checked.invalid' : hostOf(url),
    lookup: checked && ((_name, _options, found) => process.nextTick(found, null, checked)),
    autoSelectFamily: true,
    port: portOf(url),
    allowHalfOpen: true,
  });
  const hangUp = () => socket.destroy(new Error('The client has gone.'));
  client.once('close', hangUp);
  socket.once('close', () => client.off('close', hangUp)).on('error', () => socket.destroy());
  await inTime(socket, hostOf(url), once(socket, 'connect'));
  return socket;
}

async function askForTunnel(socket: Socket, proxy: Endpoint, url: URL): Promise<Socket> {
  const path = authorityOf(url);
  const answer = new Promise<IncomingMessage>((answered, failed) => {
    const headers = { host: path, ...proxyHeaders(proxy) };
    sendRequest({ createConnection: () => socket, method: 'CONNECT', path, headers })
      .on('connect', (reply, _socket, head) => {
        socket.unshift(head);
        answered(reply);
      })
      .on('error', (error) => failed(proxyUnreachable(proxy, error)))
      .end();
  });
  const { statusCode = 0 } = await inTime(socket, 'It', answer);
  if (statusCode >= 200 && statusCode < 300) return socket;
  socket.destroy();
  // Tinyproxy answers a wrong password with 401.
  if (statusCode === 407 || statusCode === 401) throw proxyWantsLogin(proxy, statusCode);
  throw new Error(`The site's proxy ${proxy.url} answered ${statusCode} when asked for ${path}.`);
}

function inTime<T>(socket: Socket, who: string, step: Promise<T>): Promise<T> {
  const giveUp = () => socket.destroy(new Error(`${who} did not answer.`));
  const timer = setTimeout(giveUp, CONNECT_TIMEOUT_MS);
  return step.finally(() => clearTimeout(timer));
}
