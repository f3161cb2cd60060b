import { readFile } from 'node:fs/promises';
import { unescape } from 'node:querystring';
import { checkServerIdentity, type PeerCertificate } from 'node:tls';
import { connect, PermissionViolationError, type NatsConnection } from '@nats-io/transport-node';
import { explain, Refusal } from '@replab/contracts';
import { withFailover } from './failover.ts';
import { inboxOf } from './permissions.ts';
import { noStreams } from './streams.ts';

export interface BusOptions {
  /** One or more URLs, separated by commas. The first may carry `user:password@` or `token@`. */
  readonly url: string;
  /** A file with the certificate of the authority that vouches for the servers. It turns TLS on. */
  readonly ca?: string | undefined;
  /** Whether to wait, for as long as it takes, for a server that has gone away. */
  readonly reconnect: boolean;
  /** Where the server keeps its streams, if that is on this machine. */
  readonly storeFolder?: string | undefined;
}

const CONNECT_TIMEOUT_MS = 5_000;

/** Connects to any of the servers, or to the one at `only` in their list. */
export async function dial(
  { url, ca, reconnect }: BusOptions,
  only?: number,
): Promise<NatsConnection> {
  const addresses = addressesIn(url).filter((_, index) => index === (only ?? index));
  const servers = addresses.map(({ protocol, host }) => `${protocol}//${host}`);
  const login = loginIn(url);
  const trust = ca?.trim() ? await trusting(ca.trim(), addresses) : undefined;
  const isSecure = trust !== undefined || servers.some((server) => server.startsWith('tls:'));
  try {
    const connection = await connect({
      servers,
      ...login,
      ...(isSecure ? { tls: trust ?? {} } : {}),
      inboxPrefix: inboxIn(url),
      name: 'replab',
      timeout: CONNECT_TIMEOUT_MS,
      reconnect,
      maxReconnectAttempts: -1,
      // Otherwise each request captures a stack, in case it fails.
      noAsyncTraces: true,
    });
    const steady = isOfCluster(connection) ? withFailover(connection, reconnect) : connection;
    return explainingDenials(steady, login.user);
  } catch (cause) {
    throw new Refusal(
      'lab-unreachable',
      `Cannot connect to the lab at ${servers.join(', ')}: ${explain(cause)}.`,
      /certificate/i.test(explain(cause))
        ? "Set REPLAB_NATS_CA to the lab's ca.pem, and name the server as its certificate does."
        : 'Check that the server runs and that REPLAB_NATS_URL is right, or unset it to use the embedded lab.',
      { cause },
    );
  }
}

export function isOfCluster(connection: NatsConnection): boolean {
  return Boolean(connection.info?.cluster);
}

export function addressesIn(url: string): URL[] {
  return url.split(',').map((text) => parseAddress(text.trim()));
}

export function loginIn(url: string): { user?: string; pass?: string; token?: string } {
  const [first] = addressesIn(url);
  const [user, pass] = [unescape(first?.username ?? ''), unescape(first?.password ?? '')];
  return pass ? { user, pass } : user ? { token: user } : {};
}

/** Each user has its replies sent where no other may listen. */
export function inboxIn(url: string): string {
  const { user = '' } = loginIn(url);
  return /^[\w-]+$/.test(user) ? inboxOf(user) : '_INBOX';
}

async function trusting(file: string, addresses: readonly URL[]) {
  const refuse = (flaw: string) =>
    new Refusal(
      'bad-settings',
      `REPLAB_NATS_CA names ${file}, which ${flaw}.`,
      'Set it to the ca.pem that `replab deploy init` wrote.',
    );
  const ca = await readFile(file, 'utf8').catch((cause: unknown) => {
    throw refuse(`cannot be read (${explain(cause)})`);
  });
  if (!ca.includes('-----BEGIN CERTIFICATE-----')) throw refuse('holds no certificate');
  const hosts = addresses.map(({ hostname }) => hostname.replace(/^\[|\]$/g, ''));
  return {
    ca,
    // Left to itself, the client holds a server that is named by its address to be "localhost".
    checkServerIdentity: (_: string, certificate: PeerCertificate) => {
      const errors = hosts.map((host) => checkServerIdentity(host, certificate));
      return errors.includes(undefined) ? undefined : errors[0];
    },
  };
}

/** Every use of JetStream is a request, so this is the one place to give a denial its remedy. */
function explainingDenials(connection: NatsConnection, user: string | undefined): NatsConnection {
  const request = connection.request.bind(connection);
  connection.request = (...words) =>
    request(...words).catch((error: unknown) => {
      const cause = error instanceof Error && error.cause ? error.cause : error;
      if (!(cause instanceof PermissionViolationError)) throw error;
      if (cause.subject.startsWith('$JS.API.STREAM.CREATE.')) throw noStreams();
      const act = cause.operation === 'publish' ? 'publish' : 'subscribe';
      throw new Refusal(
        'denied',
        `The NATS server does not let ${user ?? 'this connection'} ${act} to ${cause.subject}.`,
        'Set REPLAB_NATS_URL from the env file of a role that may, or ask an admin of the lab.',
        { cause },
      );
    });
  return connection;
}

function parseAddress(text: string): URL {
  const address = text.includes('://') ? text : `nats://${text}`;
  if (URL.canParse(address) && /^(nats|tls):\/\/./.test(address)) return new URL(address);
  throw new Refusal(
    'bad-settings',
    'REPLAB_NATS_URL is not the address of a NATS server.',
    'Write it like nats://host:4222 or nats://user:password@host:4222.',
  );
}
