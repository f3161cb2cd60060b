import { once } from 'node:events';
import * as http from 'node:http';
import * as net from 'node:net';
import { buffer } from 'node:stream/consumers';
import * as tls from 'node:tls';
import { parseAllowedHost } from '../../libs/sandbox/src/egress/address-rule.ts';
import { createEgressProxy } from '../../libs/sandbox/src/egress/egress-proxy.ts';
import { readSite } from '../../libs/sandbox/src/egress/site/site.ts';
import { listen, sandboxSettings } from './site.ts';

export const connectTo = (authority) =>
  `CONNECT ${authority} HTTP/1.1\r\nhost: ${authority}\r\n\r\n`;

export const resolvingTo = (address) => async () => [{ address, family: 4 }];

/** Every name resolves to loopback, so the proxy can reach nothing but the test's own servers. */
export async function startProxy(
  listed,
  { resolve = resolvingTo('127.0.0.1'), settings = '', env = {} } = {},
) {
  const site = await readSite(sandboxSettings(settings), env);
  const proxy = await createEgressProxy(listed.map(parseAllowedHost), site, resolve);
  const { port } = await listen(net.createServer({ allowHalfOpen: true }, proxy.accept));
  const open = () => net.connect({ host: '127.0.0.1', port, allowHalfOpen: true });

  const send = async ({ body = undefined, ...options }) => {
    const [reply] = await once(http.request(options).end(body), 'response');
    return { status: reply.statusCode, headers: reply.headers, body: await buffer(reply) };
  };
  return {
    open,
    contacts: proxy.contacts,
    request: (path, options = {}) =>
      send({ host: '127.0.0.1', port, path, agent: false, ...options }),
    /** Through a tunnel, trusting what a sandbox would. */
    async requestSecurely(servername, toPort, path, options = {}) {
      const socket = open();
      socket.write(connectTo(`${servername}:${toPort}`));
      await once(socket, 'data');
      const ca = site.certificates.pem + proxy.authority;
      const createConnection = () => tls.connect({ socket, servername, ca });
      return send({ createConnection, path, ...options });
    },
  };
}
