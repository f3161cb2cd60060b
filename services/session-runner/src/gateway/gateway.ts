import { randomBytes, randomInt, timingSafeEqual } from 'node:crypto';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { Duplex } from 'node:stream';
import { explain, formatBytes, oneLine, type Settings, type Usage } from '@replab/contracts';
import type { LoopbackService } from '@replab/sandbox';
import { Exchange, type Account } from './exchange.ts';
import { costOf } from './prices.ts';
import { fault, type Trouble } from './trouble.ts';
import { UpstreamClient } from './upstream-client.ts';
import type { Upstream } from './upstream.ts';
import { MAX_BODY_BYTES, readBody, sendError, type Rejection } from './wire.ts';

export type { Trouble } from './trouble.ts';
export { upstreamFrom, type Upstream } from './upstream.ts';

/** Below the ports that Linux hands out by itself. */
const FIRST_PORT = 20_000;
const PORT_COUNT = 12_000;
let nextPortOffset = randomInt(PORT_COUNT);

const MAX_CONNECTIONS = 64;
/** This bounds memory, and also how many requests can be under way when a budget runs out. */
export const MAX_OPEN_REQUESTS = 8;

const SERVED = /^\/v1\/messages(?<free>\/count_tokens)?(?:\?|$)/;

const NOT_SERVED: Rejection = {
  status: 404,
  message: 'The gateway serves only POST /v1/messages and /v1/messages/count_tokens.',
};
const NOT_THIS_SESSION: Rejection = {
  status: 401,
  message: "Send the session's ANTHROPIC_API_KEY as x-api-key.",
};
const TOO_MANY: Rejection = {
  status: 429,
  message: `A session may have ${MAX_OPEN_REQUESTS} requests open. Wait for one to end.`,
  worthRetrying: true,
};
const TOO_LARGE: Rejection = {
  status: 413,
  message: `A request may hold ${formatBytes(MAX_BODY_BYTES)} at most.`,
};

const BUDGET_SPENT: Trouble = { cause: 'budget', detail: 'The budget for the model is spent.' };
const NO_KEY: Trouble = {
  cause: 'key-refused',
  detail: 'The lab has no key for the model. Set ANTHROPIC_API_KEY where the session runner runs.',
};

export interface GatewayOptions {
  readonly upstream: Upstream | undefined;
  readonly prices: Settings['prices'];
  hasBudget(): boolean;
  /** Called once for each request that used anything, before its reply ends. */
  record(usage: Usage): Promise<void>;
  /** Called as the upstream fails. An agent may go on trying for minutes, without a word. */
  onTrouble?(trouble: Trouble): void;
}

/** One session's only way to the model. It adds the real key, meters, and holds the budget. */
export class Gateway implements LoopbackService {
  // A sandbox that shares the host's network has its gateway on the host's loopback. So each takes
  // a port of its own, and a stand-in key that the machine's other users cannot guess.
  private readonly standIn = `stand-in-${randomBytes(16).toString('hex')}`;
  readonly port: number = FIRST_PORT + (nextPortOffset++ % PORT_COUNT);
  readonly env: Record<string, string> = {
    ANTHROPIC_BASE_URL: `http://127.0.0.1:${this.port}`,
    ANTHROPIC_API_KEY: this.standIn,
  };

  private readonly client: UpstreamClient | undefined;
  private readonly connections = new Set<Duplex>();
  private readonly requests = new Set<Promise<void>>();
  private readonly exchanges = new Set<Exchange>();
  private recorded = Promise.resolve();
  private closed: Promise<void> | undefined;
  private unrecorded: Trouble | undefined;
  private refused: Trouble | undefined;
  private upstreamTrouble: Trouble | undefined;

  // The sandbox's end decides when an idle connection closes, so that no request races a close.
  private readonly server = createServer({ keepAliveTimeout: 0 }, (request, response) => {
    const served = this.serve(request, response)
      .then((rejection) => {
        if (rejection) sendError(response, rejection);
      })
      .catch(() => void response.destroy())
      .finally(() => this.requests.delete(served));
    this.requests.add(served);
  });

  private readonly account: Account = {
    charge: (used) => {
      const usage = { ...used, cost_usd: costOf(used, this.options.prices) };
      this.recorded = this.recorded
        .then(() => this.options.record(usage))
        .catch((error: unknown) => {
          const reason = oneLine(explain(error));
          this.unrecorded = fault(`The model's use could not be recorded (${reason}).`);
        });
      return this.recorded;
    },
    report: (trouble) => {
      this.upstreamTrouble = trouble;
      if (trouble) this.options.onTrouble?.(trouble);
    },
  };

  constructor(private readonly options: GatewayOptions) {
    this.client = options.upstream && new UpstreamClient(options.upstream);
  }

  /** What last kept the agent from the model, unless a later request has got past it. */
  get trouble(): Trouble | undefined {
    return this.unrecorded ?? this.refused ?? this.upstreamTrouble;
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
    for (const exchange of this.exchanges) exchange.abort();
    for (const connection of this.connections) connection.destroy();
    await Promise.all([this.client?.close(), ...this.requests]);
  }

  /** Passes the request on and resolves when its reply has ended, or says why it will not. */
  private async serve(
    request: IncomingMessage,
    response: ServerResponse,
  ): Promise<Rejection | undefined> {
    const path = request.url ?? '';
    const route = request.method === 'POST' ? SERVED.exec(path) : null;
    if (!route) return NOT_SERVED;
    if (!isSame(String(request.headers['x-api-key']), this.standIn)) return NOT_THIS_SESSION;
    if (this.requests.size >= MAX_OPEN_REQUESTS) return TOO_MANY;
    const body = await bodyOf(request);
    if (!body) return TOO_LARGE;

    // The budget is checked last, so that a request sent slowly cannot rely on an old total.
    await this.recorded;
    if (this.closed || response.destroyed) return undefined;
    if (this.unrecorded) return { status: 503, message: this.unrecorded.detail };
    if (!this.options.hasBudget()) return this.refuse(402, BUDGET_SPENT);
    if (!this.client) return this.refuse(401, NO_KEY);
    this.refused = undefined;

    const account = route.groups?.['free'] ? undefined : this.account;
    const exchange = new Exchange(this.client, response, account);
    this.exchanges.add(exchange);
    await exchange.run(path, request.headers, body).finally(() => this.exchanges.delete(exchange));
    return undefined;
  }

  private refuse(status: Rejection['status'], trouble: Trouble): Rejection {
    this.refused = trouble;
    return { status, message: trouble.detail };
  }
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
