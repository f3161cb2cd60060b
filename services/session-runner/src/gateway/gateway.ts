import { randomBytes, randomInt, timingSafeEqual } from 'node:crypto';
import { createServer, type IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { explain, formatBytes, parseJson, Refusal } from '@replab/contracts';
import type { LoopbackService } from '@replab/sandbox';
import type { Api } from './api.ts';
import { Caller, type Rejection } from './caller.ts';
import { Relay, type RelayOptions } from './relay.ts';
import type { Trouble } from './trouble.ts';
import { UpstreamClient } from './upstream-client.ts';
import { upstreamOrRefusal, type Environment } from './upstream.ts';
import { MAX_BODY_BYTES, readBody } from './wire.ts';

/** Below the ports that Linux hands out by itself. */
const FIRST_PORT = 20_000;
const PORT_COUNT = 12_000;
let nextPortOffset = randomInt(PORT_COUNT);

const MAX_CONNECTIONS = 64;
/** This bounds memory. */
export const MAX_OPEN_REQUESTS = 8;

const TOO_MANY: Rejection = {
  status: 429,
  message: `A session may have ${MAX_OPEN_REQUESTS} requests open. Wait for one to end.`,
  worthRetrying: true,
};
const TOO_LARGE: Rejection = {
  status: 413,
  message: `A request may hold ${formatBytes(MAX_BODY_BYTES)} at most.`,
};

export interface GatewayOptions extends RelayOptions {
  readonly apis: readonly Api[];
  /** The runner's variables, which name each API's upstream and key. */
  readonly env: Environment;
  /** The status of every final error, for a client that would ask again after any other. */
  readonly finalStatus?: number;
  /** Called as bytes come from the agent or the model. */
  onProgress?(): void;
}

/** One session's only way to the model. It adds the real key, meters, and holds the budget. */
export class Gateway implements LoopbackService {
  // A sandbox that shares the host's network has its gateway on the host's loopback. So each takes
  // a port of its own, and a stand-in key that the machine's other users cannot guess.
  private readonly standIn = `stand-in-${randomBytes(16).toString('hex')}`;
  readonly port: number = FIRST_PORT + (nextPortOffset++ % PORT_COUNT);
  readonly env: Record<string, string> = {};

  private readonly relay: Relay;
  private readonly clients = new Map<Api, UpstreamClient>();
  private readonly connections = new Set<Duplex>();
  private readonly requests = new Map<Caller, Promise<void>>();
  private readonly closing = new AbortController();
  private closed: Promise<void> | undefined;

  // The sandbox's end decides when an idle connection closes, so that no request races a close.
  private readonly server = createServer({ keepAliveTimeout: 0 }, (request, response) => {
    const caller = new Caller(response, this.options.finalStatus);
    const served = this.serve(request, caller)
      .then((rejection) => {
        if (rejection) caller.reject(rejection);
      })
      .catch(() => caller.hangUp())
      .finally(() => this.requests.delete(caller));
    this.requests.set(caller, served);
  });

  constructor(private readonly options: GatewayOptions) {
    this.relay = new Relay(options);
    for (const { vendor } of options.apis) {
      this.env[vendor.urlVariable] = `http://127.0.0.1:${this.port}${vendor.suffix}`;
      this.env[vendor.keyVariable] = this.standIn;
    }
  }

  /** What last kept the agent from the model, unless a later request has got past it. */
  get trouble(): Trouble | undefined {
    return this.relay.trouble;
  }

  accept(connection: Duplex): void {
    if (this.closed || this.connections.size >= MAX_CONNECTIONS) {
      connection.destroy();
      return;
    }
    this.connections.add(connection);
    connection.once('close', () => this.connections.delete(connection));
    this.server.emit('connection', connection);
  }

  /** Aborts what is in flight, and resolves once what it used is recorded. */
  close(): Promise<void> {
    return (this.closed ??= this.shutDown());
  }

  private async shutDown(): Promise<void> {
    this.closing.abort();
    for (const caller of this.requests.keys()) caller.hangUp();
    for (const connection of this.connections) connection.destroy();
    const clients = [...this.clients.values()];
    await Promise.all([...clients.map((client) => client.close()), ...this.requests.values()]);
  }

  /** Passes the request on and resolves when its reply has ended, or says why it will not. */
  private async serve(request: IncomingMessage, caller: Caller): Promise<Rejection | undefined> {
    const { url: path = '', method, headers } = request;
    const [route] = path.split('?');
    const api = this.options.apis.find((one) => route === one.path || route === one.freePath);
    if (!api || method !== 'POST') return notServed(this.options.apis);
    const { header, prefix } = api.auth;
    if (!isSame(String(headers[header]), prefix + this.standIn)) {
      const message = `Send the header "${header}: ${prefix}$${api.vendor.keyVariable}", with the session's own key.`;
      return { status: 401, message };
    }
    if (this.requests.size >= MAX_OPEN_REQUESTS) return TOO_MANY;
    const body = await bodyOf(request);
    if (!body) return TOO_LARGE;
    const onProgress = () => this.options.onProgress?.();
    onProgress();

    const asked = api.readRequest(parseJson(body.toString()));
    if (asked.objection) return { status: 400, message: asked.objection };
    const client = this.clientFor(api);
    if ('cause' in client) return this.relay.refuse(client);
    const call = {
      client,
      path,
      headers,
      body,
      asked,
      caller,
      onProgress,
      closing: this.closing.signal,
    };
    return route === api.path ? this.relay.pass(call) : this.relay.passFree(call);
  }

  private clientFor(api: Api): UpstreamClient | Trouble {
    const upstream = upstreamOrRefusal(this.options.env, api.vendor);
    if (upstream instanceof Refusal) return { cause: 'key-refused', detail: explain(upstream) };
    if (!upstream) {
      const detail = `The lab has no key for the model. Set ${api.vendor.keyVariable} where the session runner runs.`;
      return { cause: 'key-refused', detail };
    }
    const client = this.clients.get(api) ?? new UpstreamClient(api, upstream);
    this.clients.set(api, client);
    return client;
  }
}

function notServed(apis: readonly Api[]): Rejection {
  const paths = apis.flatMap(({ path, freePath }) => [path, freePath]).join(', ');
  return { status: 404, message: `This session's gateway serves only POST to ${paths}.` };
}

/** Undefined when it is too large. The rest is then discarded, so that the refusal gets through. */
async function bodyOf(request: IncomingMessage): Promise<Buffer | undefined> {
  if (Number(request.headers['content-length']) > MAX_BODY_BYTES) return undefined;
  const body = await readBody(request.iterator({ destroyOnReturn: false }));
  request.resume();
  return body;
}

function isSame(given: string, secret: string): boolean {
  const [one, other] = [Buffer.from(given), Buffer.from(secret)];
  return one.length === other.length && timingSafeEqual(one, other);
}
