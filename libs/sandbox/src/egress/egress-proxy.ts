import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import {
  createServer,
  request as sendRequest,
  STATUS_CODES,
  type IncomingHttpHeaders,
  type IncomingMessage,
  type ServerResponse,
} from 'node:http';
import { connect, type Socket } from 'node:net';
import { networkInterfaces } from 'node:os';
import type { Duplex } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { explain } from '@replab/contracts';
import { hostOf, mayConnect, type AllowedHost } from './address-rule.ts';

const CONNECT_TIMEOUT_MS = 30_000;
const HOP_BY_HOP_HEADERS = [
  'connection',
  'keep-alive',
  'proxy-authenticate',
  'proxy-authorization',
  'proxy-connection',
  'te',
  'upgrade',
];

export type Resolve = (host: string) => Promise<{ address: string; family: number }[]>;
type Dial = (url: URL, client: Duplex) => Promise<Socket>;

class Denial extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

/** An HTTP proxy, for CONNECT and plain requests. It gives the function that takes a connection. */
export function createEgressProxy(
  allowedHosts: readonly AllowedHost[],
  resolve: Resolve = (host) => lookup(host, { all: true }),
): (connection: Duplex) => void {
  const dial: Dial = (url, client) => dialChecked(url, client, allowedHosts, resolve);
  // An upload may take any time; the run's own deadline bounds it.
  const server = createServer({ requestTimeout: 0 });

  server.on('request', (request, response) => {
    relay(request, response, dial).catch((error: unknown) => {
      if (response.headersSent) return void response.destroy();
      const { status, body } = describeFailure(error);
      response.writeHead(status, { 'content-type': 'text/plain', connection: 'close' }).end(body);
    });
  });
  server.on('connect', (request, client, head) => {
    client.on('error', () => client.destroy());
    tunnel(request, client, head, dial).catch((error: unknown) => {
      const { status, body } = describeFailure(error);
      const statusLine = `HTTP/1.1 ${status} ${STATUS_CODES[status] ?? ''}`;
      client.end(`${statusLine}\r\ncontent-length: ${Buffer.byteLength(body)}\r\n\r\n${body}`);
      client.resume();
    });
  });
  return (connection) => void server.emit('connection', connection);
}

async function tunnel(request: IncomingMessage, client: Duplex, head: Buffer, dial: Dial) {
  const authority = request.url ?? '';
  if (!/^[^/@]+:\d+$/.test(authority) || !URL.canParse(`http://${authority}`)) {
    throw new Denial(400, 'CONNECT takes HOST:PORT.');
  }
  const upstream = await dial(new URL(`http://${authority}`), client);
  client.write('HTTP/1.1 200 Connection established\r\n\r\n');
  upstream.write(head);
  upstream.on('error', () => client.destroy());
  client.pipe(upstream).pipe(client);
}

async function relay(request: IncomingMessage, response: ServerResponse, dial: Dial) {
  const target = request.url ?? '';
  if (!/^http:\/\//i.test(target) || !URL.canParse(target)) {
    throw new Denial(400, 'Ask for a whole http:// address, or use CONNECT.');
  }
  const url = new URL(target);
  const upstream = await dial(url, request.socket);
  try {
    const reply = await new Promise<IncomingMessage>((answered, failed) => {
      const outgoing = sendRequest({
        createConnection: () => upstream,
        method: request.method,
        path: url.pathname + url.search,
        headers: { ...endToEnd(request.headers), host: url.host },
      });
      request.pipe(outgoing.on('response', answered).on('error', failed));
    });
    const headers = endToEnd(reply.headers);
    // The body arrives decoded, and Node frames it again as this client understands.
    delete headers['transfer-encoding'];
    await pipeline(reply, response.writeHead(reply.statusCode ?? 502, headers));
  } finally {
    upstream.destroy();
  }
}

/** Resolves once and connects to what was checked, so a name cannot change its mind in between. */
async function dialChecked(
  url: URL,
  client: Duplex,
  allowedHosts: readonly AllowedHost[],
  resolve: Resolve,
): Promise<Socket> {
  const host = hostOf(url);
  const port = url.port === '' ? 80 : Number(url.port);
  const own = Object.values(networkInterfaces()).flatMap((addresses = []) =>
    addresses.map(({ address }) => address),
  );
  const checked = (await resolve(host)).filter(({ address }) =>
    mayConnect({ host, port, address }, allowedHosts, own),
  );
  if (checked.length === 0) {
    throw new Denial(
      403,
      `${host} is the lab's own machine or on a private network. The lab's owner can add it to allow_hosts under [sandbox] in replab.toml.`,
    );
  }
  if (client.destroyed) throw new Error('The client has gone.');

  const upstream = connect({
    // Node asks `lookup` only about a name, and then tries each address that it is given.
    host: 'checked.invalid',
    lookup: (_name, _options, found) => process.nextTick(found, null, checked),
    autoSelectFamily: true,
    port,
    allowHalfOpen: true,
  });
  const hangUp = () => upstream.destroy(new Error('The client has gone.'));
  client.once('close', hangUp);
  upstream.once('close', () => client.off('close', hangUp)).on('error', () => upstream.destroy());
  const giveUp = () => upstream.destroy(new Error(`${host} did not answer.`));
  const timer = setTimeout(giveUp, CONNECT_TIMEOUT_MS);
  await once(upstream, 'connect').finally(() => clearTimeout(timer));
  return upstream;
}

function endToEnd(headers: IncomingHttpHeaders): IncomingHttpHeaders {
  const named = headers.connection?.toLowerCase().split(/\s*,\s*/) ?? [];
  const dropped = new Set([...HOP_BY_HOP_HEADERS, ...named]);
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !dropped.has(name)));
}

function describeFailure(error: unknown): { status: number; body: string } {
  const status = error instanceof Denial ? error.status : 502;
  return { status, body: `replab's proxy: ${explain(error) || 'No address answered.'}\n` };
}
