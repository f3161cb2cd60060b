import { once } from 'node:events';
import type { ServerResponse } from 'node:http';

const ERROR_TYPES = {
  400: 'invalid_request_error',
  401: 'authentication_error',
  402: 'billing_error',
  404: 'not_found_error',
  413: 'request_too_large',
  429: 'rate_limit_error',
  502: 'api_error',
  503: 'api_error',
} as const;

/** An error of the gateway's own. */
export interface Rejection {
  readonly status: keyof typeof ERROR_TYPES;
  readonly message: string;
  readonly worthRetrying?: boolean;
}

export interface Head {
  readonly status: number;
  readonly headers: Record<string, string>;
}

/** The agent's end of one request. */
export class Caller {
  /** Aborted once nobody is waiting for the reply. */
  readonly gone: AbortSignal;
  private readonly leaving = new AbortController();

  constructor(
    private readonly response: ServerResponse,
    /** The status of every final error, for a client that would ask again after any other. */
    private readonly finalStatus: number | undefined,
  ) {
    this.gone = this.leaving.signal;
    response.once('close', () => this.leaving.abort());
  }

  /** Whether any byte has gone to it. */
  get answered(): boolean {
    return this.response.headersSent;
  }

  /** Resolves once it is ready for more. */
  async write(head: Head, text: string): Promise<void> {
    if (this.begin(head).write(text)) return;
    // A client that has left will never drain, and the reply is still to be metered.
    await once(this.response, 'drain', { signal: this.gone }).catch(() => undefined);
  }

  end(head: Head, text: string): void {
    this.begin(head).end(text);
  }

  /** Ends with an error, and tells the client not to spend minutes asking again. */
  endForGood({ status, headers }: Head, text: string): void {
    const final = { ...headers, 'x-should-retry': 'false' };
    this.end({ status: this.finalStatus ?? status, headers: final }, text);
  }

  /** Answers in a shape that both APIs' clients read, or breaks off a reply that has begun. */
  reject({ status, message, worthRetrying }: Rejection): void {
    const head = { status, headers: { 'content-type': 'application/json' } };
    const text = JSON.stringify({ type: 'error', error: { type: ERROR_TYPES[status], message } });
    if (this.answered) this.hangUp();
    else if (worthRetrying) this.end(head, text);
    else this.endForGood(head, text);
  }

  hangUp(): void {
    this.response.destroy();
    // A response queued behind another on its connection never hears that the connection closed.
    this.leaving.abort();
  }

  private begin({ status, headers }: Head): ServerResponse {
    return this.answered ? this.response : this.response.writeHead(status, headers);
  }
}
