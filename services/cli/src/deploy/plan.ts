import { isIP } from 'node:net';
import { join, resolve } from 'node:path';
import { oneLine, Refusal } from '@replab/contracts';
import { grantsFor, isBefore, REPLICAS_FROM, type Grant } from '@replab/eventlog';
import { checkName } from '../options.ts';

export interface DeployRequest {
  readonly server: readonly string[];
  readonly installedAt?: string;
  readonly store?: string;
  readonly natsVersion?: string;
  readonly subscriber?: readonly string[];
  readonly webhook?: readonly string[];
}

export interface Server {
  readonly name: string;
  /** As a URL has it: an IPv6 address is in brackets. */
  readonly host: string;
  readonly port: number;
  readonly routePort: number;
  readonly store: string;
  /** Where its certificate and key will lie. */
  readonly folder: string;
  /** Another address at which clients reach it. */
  readonly alias?: string;
  /** Where it serves its health, to anyone who asks. */
  readonly monitor?: string;
}

export interface Plan {
  readonly installedAt: string;
  readonly servers: readonly Server[];
  readonly canSync: boolean;
  readonly grants: readonly Grant[];
}

const DEFAULT_PORT = 4222;
/** So NATS's usual 4222 goes with its usual 6222. */
const ROUTE_PORT_OFFSET = 2000;
const MAX_PORT = 65_535 - ROUTE_PORT_OFFSET;

/** Checks what was asked for, before anything is written. */
export function planFor(folder: string, request: DeployRequest): Plan {
  const installedAt = plainPath(request.installedAt ?? folder);
  const stores = request.store === undefined ? installedAt : plainPath(request.store);
  const typed = request.server.flatMap((text) => text.split(',')).filter((text) => text.trim());
  const servers = typed.map((text, index) => {
    const name = `server-${index + 1}`;
    const places = { store: join(stores, name, 'store'), folder: join(installedAt, name) };
    return { name, ...parseServer(text.trim()), ...places };
  });
  if (servers.length !== 1 && servers.length !== 3) {
    throw new Refusal(
      'bad-usage',
      `A lab has one server or three, not ${servers.length}.`,
      'Give --server once, or three times.',
    );
  }
  const places = servers.flatMap(({ host, port, routePort }) => [
    `${host}:${port}`,
    `${host}:${routePort}`,
  ]);
  const twice = places.find((place, index) => places.indexOf(place) < index);
  if (twice) {
    const remedy = `Give each its own. A server also takes its port + ${ROUTE_PORT_OFFSET}, for the other servers.`;
    throw new Refusal('bad-usage', `Two servers would listen at ${twice}.`, remedy);
  }
  const version = parseVersion(request.natsVersion ?? REPLICAS_FROM);
  if (servers.length > 1 && isBefore(version, REPLICAS_FROM)) {
    const remedy = `Use ${REPLICAS_FROM} or later, or one server.`;
    throw new Refusal('unsupported', `A cluster of nats-server ${version} is not safe.`, remedy);
  }
  const names = (all: readonly string[] = []) => [...new Set(all.map(checkName))];
  const grants = grantsFor({
    subscribers: names(request.subscriber),
    webhooks: names(request.webhook),
  });
  return { installedAt, servers, grants, canSync: !isBefore(version, '2.10') };
}

export function bare(host: string): string {
  return host.replace(/^\[|\]$/g, '');
}

function parseServer(text: string) {
  const rest = text.replace(/^(nats|tls):\/\//, '');
  const address = isIP(rest) === 6 ? `[${rest}]` : rest;
  const match = /^(\[[\da-f:.]+\]|[\w-]+(?:\.[\w-]+)*)(?::(\d+))?$/.exec(address.toLowerCase());
  const [, host = '', digits = DEFAULT_PORT] = match ?? [];
  const port = Number(digits);
  const isHost = /^(\[.*|[\d.]*)$/.test(host) ? isIP(bare(host)) > 0 : host.length <= 253;
  if (isHost && !['0.0.0.0', '[::]'].includes(host) && port >= 1 && port <= MAX_PORT) {
    return { host, port, routePort: port + ROUTE_PORT_OFFSET };
  }
  throw new Refusal(
    'bad-usage',
    `"${oneLine(text, 80)}" is not a server's address.`,
    `Write it as its clients reach it, like nats.example.org or 10.0.0.5:4222, with a port up to ${MAX_PORT}.`,
  );
}

function parseVersion(typed: string): string {
  const version = /^v?(\d+\.\d+(?:\.\d+)?)$/.exec(typed.trim())?.[1];
  if (version && !isBefore(version, '2.9')) return version;
  throw new Refusal(
    'bad-usage',
    `"${oneLine(typed, 40)}" is not a version of nats-server from 2.9 on.`,
    'Give what `nats-server --version` prints, such as 2.9.10.',
  );
}

/** A shell, systemd and nats-server must all read it alike between quotes. */
export function plainPath(typed: string): string {
  const path = resolve(typed);
  if (typed && !/['"\\\p{Cc}]/u.test(path)) return path;
  throw new Refusal(
    'bad-usage',
    `"${oneLine(typed, 200)}" cannot be written into the settings as a folder.`,
    'Choose a path with no quotes, backslashes or control characters.',
  );
}
