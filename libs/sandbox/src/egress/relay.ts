import {
  request as sendRequest,
  type IncomingHttpHeaders,
  type IncomingMessage,
  type ServerResponse,
} from 'node:http';
import { pipeline } from 'node:stream/promises';
import { Denial } from './denial.ts';
import { proxyHeaders, proxyWantsLogin, type Dialer } from './dialer.ts';
import { loginFor } from './mirror-login.ts';
import type { Mirrors } from './site/mirrors.ts';

const HOP_BY_HOP_HEADERS = [
  'connection',
  'keep-alive',
  'proxy-authenticate',
  'proxy-authorization',
  'proxy-connection',
  'te',
  'upgrade',
];

/** Sends one request on to `url` and its reply back, keeping the site's credentials on this side. */
export async function relay(
  request: IncomingMessage,
  response: ServerResponse,
  url: URL,
  { dialer, mirrors }: { dialer: Dialer; mirrors: Mirrors },
): Promise<void> {
  const { method = 'GET' } = request;
  // Its reply is the request as it arrived, credentials and all.
  if (method === 'TRACE') throw new Denial(405, 'TRACE is not relayed.');
  const login = request.headers.authorization ? undefined : loginFor(mirrors, method, url);
  const { socket, proxy } = await dialer.forRequest(url, request.socket);
  try {
    const reply = await new Promise<IncomingMessage>((answered, failed) => {
      const outgoing = sendRequest({
        createConnection: () => socket,
        method,
        path: (proxy ? url.origin : '') + url.pathname + url.search,
        headers: {
          ...endToEnd(request.headers),
          host: url.host,
          ...(login && { authorization: login }),
          ...(proxy && proxyHeaders(proxy)),
        },
      });
      request.pipe(outgoing.on('response', answered).on('error', failed));
    });
    const { statusCode: status = 502 } = reply;
    if (proxy && status === 407) throw proxyWantsLogin(proxy, status);
    if (login && status === 401) {
      throw new Denial(
        403,
        `The mirror ${url.host} did not accept the lab's credentials (401). The lab's owner can set them under [sandbox.mirrors] in replab.toml.`,
      );
    }

    const headers = endToEnd(reply.headers);
    // The body arrives decoded, and Node frames it again as this client understands.
    delete headers['transfer-encoding'];
    // A session's cookie is as good as the password that earned it.
    if (login) delete headers['set-cookie'];
    if (status >= 400 && (login ?? proxy?.authorization)) {
      // An error page may quote the request's headers, as Squid's do.
      delete headers['content-length'];
      delete headers['content-encoding'];
      response.writeHead(status, { ...headers, 'content-type': 'text/plain' });
      response.end(`replab's proxy: The request to ${url.host} was answered with ${status}.\n`);
    } else {
      await pipeline(reply, response.writeHead(status, headers));
    }
  } finally {
    socket.destroy();
  }
}

function endToEnd(headers: IncomingHttpHeaders): IncomingHttpHeaders {
  const named = headers.connection?.toLowerCase().split(/\s*,\s*/) ?? [];
  const dropped = new Set([...HOP_BY_HOP_HEADERS, ...named]);
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !dropped.has(name)));
}
