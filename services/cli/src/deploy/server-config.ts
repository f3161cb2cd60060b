import { join } from 'node:path';
import type { Grant } from '@replab/eventlog';
import type { Plan, Server } from './plan.ts';

export interface Passwords {
  readonly route: string;
  readonly users: readonly (Grant & { readonly password: string })[];
}

const ROUTE_USER = 'route';

/** A server's settings. nats-server reads JSON, in which a "$" in a subject needs no care. */
export function serverConfig(plan: Plan, server: Server, { route, users }: Passwords): string {
  const { name, host, port, routePort, store, folder, monitor } = server;
  const { installedAt, servers, canSync } = plan;
  const listen = listenAt(host);
  const tls = {
    cert_file: join(folder, 'cert.pem'),
    key_file: join(folder, 'key.pem'),
    timeout: 5,
  };
  const cluster = {
    name: 'replab',
    listen: `${listen}:${routePort}`,
    // Clients and servers are told of every server, by the name that its certificate has.
    no_advertise: true,
    tls: { ...tls, ca_file: join(installedAt, 'ca.pem'), verify: true },
    authorization: { user: ROUTE_USER, password: route, timeout: 5 },
    routes: servers
      .filter((other) => other !== server)
      .map((other) => `nats-route://${ROUTE_USER}:${route}@${other.host}:${other.routePort}`),
  };
  const config = {
    server_name: name,
    listen: `${listen}:${port}`,
    tls,
    ...(monitor && { http: monitor }),
    jetstream: { store_dir: store, ...(canSync && { sync_interval: 'always' }) },
    ...(servers.length > 1 && { cluster }),
    authorization: {
      timeout: 5,
      users: users.map(({ user, password, publish: { allow, deny }, subscribe }) => ({
        ...{ user, password },
        permissions: { publish: { allow, ...(deny.length > 0 && { deny }) }, subscribe },
      })),
    },
  };
  return `${JSON.stringify(config, null, 2)}\n`;
}

function listenAt(host: string): string {
  if (host === 'localhost') return '127.0.0.1';
  if (/^(127(\.\d+){3}|\[::1\])$/.test(host)) return host;
  return host.startsWith('[') ? '[::]' : '0.0.0.0';
}
